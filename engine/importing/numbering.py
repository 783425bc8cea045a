from collections.abc import Sequence

from engine.importing.posts import Post
from events.journal import next_number
from events.projections.entries import ENTRIES
from events.story import Story


def number_posts(story: Story, posts: Sequence[Post]) -> dict[Post, int]:
    """Posts are in date order. Those that can keep their number do, before any other is given one."""
    log = story.log
    on_branch = {row["id"] for row in story.rows(ENTRIES, columns="id")}
    taken = {0, *(row["id"] for row in log.query("SELECT id FROM entry_numbers"))}
    numbers: dict[Post, int] = {}
    for post in posts:
        # An entry imported on another branch has the same number on this one.
        rows = log.query('SELECT id FROM entry_numbers WHERE "end" = ? AND start = ?', post.time, post.time)
        shared = sorted(row["id"] for row in rows if row["id"] not in on_branch)
        if post.number is not None and (post.number in shared or post.number not in taken):
            numbers[post] = post.number
        elif shared:
            numbers[post] = shared[0]
        else:
            continue
        taken.add(numbers[post])
        on_branch.add(numbers[post])
    free = max(next_number(log), max(taken) + 1)
    waiting = [post for post in posts if post not in numbers]
    return numbers | {post: number for number, post in enumerate(waiting, free)}
