import os

import pytest
from django.db import connection

from tests.apps.routes.finding import pages, read
from tests.apps.routes.growing import add_one_of_everything
from tests.apps.routes.world import arguments_for_routes
from tests.apps.team import client_of


@pytest.mark.lengthy
def test_no_page_makes_more_queries_as_the_data_grows(team, warehouse, settings, tmp_path, steady_queries):
    settings.SANDBOX_URL = os.environ["SESHAT_WEB_DATABASE_URL"]
    arguments, client = arguments_for_routes(team, warehouse, tmp_path / "maps"), client_of(team.max)

    def count(url):
        made = []
        with connection.execute_wrapper(lambda execute, *query: made.append(query) or execute(*query)):
            read(client, url).getvalue()
        return len(made)

    def counts_after_adding(text):
        add_one_of_everything(team, warehouse, tmp_path, arguments, text)
        return {url: count(url) for url in pages(arguments)}

    # Counting starts with one of each, since an empty list saves a query or two.
    before, after = counts_after_adding("Second"), counts_after_adding("Third")
    assert {url: (before[url], after[url]) for url in before if after[url] > before[url]} == {}
