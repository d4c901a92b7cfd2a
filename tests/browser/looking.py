"""Read a drawn chart back from its SVG."""


def chart(page, title):
    figure = page.locator(".current figure.chart").filter(has=page.get_by_text(title, exact=True)).first
    figure.evaluate("figure => figure.closest('.folded')?.setAttribute('open', '')")
    figure.scroll_into_view_if_needed()
    figure.locator(".plot svg").wait_for()
    return figure


def drawn(figure, mark="line"):
    """The rows behind each mark of that type. Vega keeps them on the elements."""
    return figure.evaluate(
        """(figure, mark) => [...figure.querySelectorAll(`.plot .role-mark.mark-${mark} path`)]
            .map((path) => (mark === "line" || mark === "area" ? path.__data__.mark.items : [path.__data__]))
            .map((items) => items.map(({ datum }) => ({ ...datum })))""",
        mark,
    )


def redrawn(figure, action):
    old = figure.locator(".plot svg").element_handle()
    action()
    figure.scroll_into_view_if_needed()
    old.wait_for_element_state("hidden")


def ticks(figure, axis):
    labels = figure.locator(".role-axis-label").nth("xy".index(axis)).locator("text")
    return [text for text in labels.all_text_contents() if text]


def address(page):
    """`page.url` learns a moment late of a change that a script made."""
    return page.evaluate("location.href")
