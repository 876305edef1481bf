"""The result that `derive.check` returns, which shows itself in a notebook."""

from derive.results import Result


class DisplayedResult(Result):
    def _repr_html_(self) -> str:
        from derive.render.html import fragment  # slow to import, and only Jupyter calls this

        return fragment(self)


def displayed(result: Result) -> DisplayedResult:
    return DisplayedResult(**vars(result))
