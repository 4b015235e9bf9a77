from playwright.sync_api import expect


def send(page, *paths):
    """Uploads files and stops at their preview."""
    page.goto("/sources/add/")
    page.get_by_label("Files", exact=True).set_input_files(paths)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_label("Table id")).to_be_visible()


def confirm(page, table_id):
    """Confirms the preview. Ends on the table's page, once the worker has profiled the table."""
    page.get_by_label("Table id").fill(table_id)
    page.get_by_role("button", name="Confirm and profile").click()
    page.wait_for_url(f"**/tables/{table_id}/")
    expect(page.locator("#chain").get_by_role("link", name="Profile")).to_be_visible()


def upload(page, path, table_id):
    send(page, path)
    confirm(page, table_id)
