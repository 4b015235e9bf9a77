from playwright.sync_api import expect


def answer_open_questions(page, table_id):
    """Confirms what the map says for each open question that the signed-in person may answer. Returns their ids."""
    page.goto(f"/tables/{table_id}/questions/")
    waiting = page.locator("article.open:has(textarea[name=note])")
    question_ids = [card.get_attribute("id") for card in waiting.all()]
    for question_id in question_ids:
        card = page.locator(f"#{question_id}")
        if card.get_by_role("radio").count():
            card.get_by_role("radio").first.check()
        card.locator("textarea[name=note]").fill("Checked with the source's team.")
        card.get_by_role("button", name=f"Answer {question_id}").click()
        expect(page.locator(f"#{question_id}.answered")).to_be_visible()
    return question_ids
