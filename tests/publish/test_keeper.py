from tests.publish.book import Parsed, crawl
from tests.support.coop import request


def test_a_keepers_pages(coop):
    lab = coop.lab
    lab.configure(site={"donate": "https://example.org/give"})
    review = {
        "concerns": ["The water is low."],
        "requests": [request("layer pellets", 6), request("straw", 2)],
    }
    coop.cycle("2025-06-14T09:00", "A brown hen pecks.", sure=["Rusty"], review=review)
    coop.cycle("2025-06-15T16:30", "A brown hen sleeps.", sure=["Rusty"])
    lab.run("budget", "purchase", "straw", "2.50")
    lab.run("budget", "donate", "4", "--note", "From Mrs Private")
    lab.run("publish")
    pages = {path.parent.name: page for path, page in crawl(lab.folder / "site").items()}

    def text(name):
        return " ".join(pages[name].text.split())

    def rusty():
        return Parsed((lab.folder / "site/subjects/1/index.html").read_text())

    assert "Last seen Sunday, June 15, 2025 · 4:30 PM Rusty brown hen" in " ".join(rusty().text.split())
    assert [tag for tag, _ in rusty().tags].count("circle") == 2 and "A brown hen sleeps." in rusty().values(
        "alt"
    )
    assert "Not seen yet Ink" in text("subjects") and "The water is low." in text("concerns")
    assert "$11.50 left" in text("budget") and "layer pellets pending" in text("budget")
    assert "Purchases straw $2.50" in text("budget") and "Private" not in lab.site_text()
    assert "https://example.org/give" in pages["budget"].values("href")
    lab.run("withdraw", "entry", 2)
    assert "Last seen Saturday" in rusty().text and "sleeps" not in lab.site_text()
