"""The end of the walk from an approved map: the reconciled number on a published dashboard."""

from playwright.sync_api import expect

from tests.apps.metrics.reading import month, total
from tests.browser.checks import assert_accessible

_DRAWN = "() => Object.values(Chart.instances).map(chart => chart.data.datasets[0])"


def see_it_on_a_dashboard(maker, reader, table_id):
    """`reader` is on a phone, in the dark."""
    maker.goto(f"/tables/{table_id}/metrics/")
    maker.get_by_role("link", name="Dashboards").click()
    assert_accessible(maker)
    maker.get_by_role("button", name="Make an overview").click()
    headline = maker.locator(".tile.figure").first
    expect(headline).to_contain_text("reconciled for Mar 2024 to Apr 2024")
    expect(maker.locator("canvas[width]")).to_have_count(3)
    assert_accessible(maker)
    maker.get_by_role("button", name="Publish").click()
    expect(maker.locator("h1 .tag")).to_have_text("published")
    expect(headline.locator(".big-figure")).to_have_text(f"{total():,}")

    reader.goto(maker.url)
    reader.get_by_label("From", exact=True).fill("2024-03-01")
    reader.get_by_label("To", exact=True).fill("2024-04-30")
    reader.get_by_role("button", name="Apply").press("Enter")
    expect(reader.locator(".big-figure").first).to_have_text(f"{month('2024-03') + month('2024-04'):,}")
    expect(reader.locator(".tile.figure").first.locator(".tag")).to_have_text("reconciled")
    expect(reader.locator("canvas[width]")).to_have_count(3)
    trend, *breakdowns = reader.evaluate(f"({_DRAWN})().map(one => one.data)")
    assert (trend, len(breakdowns)) == ([float(month("2024-03")), float(month("2024-04"))], 2)
    light, dark = (page.evaluate(f"({_DRAWN})()[0].borderColor") for page in (maker, reader))
    assert light != dark
    reader.get_by_text("The numbers").first.click()
    expect(reader.get_by_role("row", name="Mar 2024")).to_contain_text(f"{month('2024-03'):,}")
    assert reader.evaluate("document.documentElement.scrollWidth") <= reader.viewport_size["width"]
    assert_accessible(reader)
    with reader.expect_download() as download:
        reader.get_by_role("link", name="Download CSV").click()
    assert f'"{month("2024-03")}"' in download.value.path().read_text(encoding="utf-8-sig")

    reader.locator("main").get_by_role("link", name="About this table").click()
    expect(reader.get_by_role("heading", name="What uses it")).to_be_visible()
    assert_accessible(reader)
