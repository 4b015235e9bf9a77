from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    serious = {one["id"]: [node["html"] for node in one["nodes"][:3]] for one in found if one["impact"] != "minor"}
    assert not serious, f"{page.url}: {serious}"
