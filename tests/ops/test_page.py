from tests.ops import page


def test_the_table_of_ops_is_current():
    stale = set(page.render().splitlines()) ^ set(page.PAGE.read_text().splitlines())
    assert not stale, "docs/ops.md is out of date; run `make ops`"
