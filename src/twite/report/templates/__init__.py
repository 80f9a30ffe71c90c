"""The templates of the page and of network files. Every value is escaped."""

import jinja2


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("twite.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "count": lambda number: "" if number is None else f"{number:,}",
        "share": "{:.1%}".format,
        "percent": "{:.2%}".format,
    }
    return environment.get_template(name)
