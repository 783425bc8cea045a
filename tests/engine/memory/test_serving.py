import anyio
from mcp import Client, StdioServerParameters

from tests.support.history import add_entry, add_fork, hour
from tests.support.lab import WATCHBOOK


def test_a_real_client_reads_a_branch_as_it_grows(lab, diary):
    add_entry(diary.log, hour(0), description="A fox, far off.")
    add_fork(diary.log, "other", "main", hour(1))
    add_entry(diary.log, hour(2), description="A heron.")
    arguments = [*WATCHBOOK[1:], "mcp", "--diary", str(lab.folder), "--branch", "other"]

    async def session():
        async with Client(StdioServerParameters(command=WATCHBOOK[0], args=arguments)) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == [
                "query_memories",
                "get_recent_memories",
                "check_memory_exists",
            ]
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert await call("check_memory_exists", topic="heron") == {"exists": False, "memories": []}
            add_entry(diary.log, hour(4), branch="other", description="A fox steals an egg.")
            head = diary.log.head()
            found = (await call("query_memories", query="fox stealing", top_k=5))["result"]
            assert (found[0]["entry"], found[0]["seen"]) == (3, "A fox steals an egg.")
            assert found[0]["time"] == "2025-06-01T05:00:00+01:00"
            assert [each["entry"] for each in (await call("get_recent_memories"))["result"]] == [3, 1]
            refused = await client.call_tool("query_memories", {"query": "fox", "after": "spring"})
            assert refused.is_error
            assert "YYYY-MM-DD" in refused.content[0].text
            assert diary.log.head() == head

    anyio.run(session)


def test_an_unknown_branch_is_refused_at_the_start(lab):
    assert "no branch 'nope'" in lab.run("mcp", "--branch", "nope", fails=True).stderr
