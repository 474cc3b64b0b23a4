"""The report's charts. Each fits a phone's width, and none relies on colour alone."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

Rows = Sequence[Mapping[str, Any]]

BLUE, ORANGE, GREY, INK = "#0b62a4", "#c25400", "#8a94a0", "#1d2733"
WIDTH = 360
_ROW_HEIGHT = 26
_STYLE = {
    "view": {"stroke": None},
    "font": "Arial, Helvetica, Liberation Sans, sans-serif",
    "axis": {
        "labelFontSize": 11,
        "labelColor": INK,
        "titleFontWeight": "normal",
        "gridColor": "#e6e9ed",
        "labelLimit": 140,
    },
}


def svg(chart: Any) -> Markup:
    """Drawn here, so that the page needs no script. Vega escapes the text that it draws."""
    fitted = {"width": WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
    spec = chart.to_dict(validate=False) | fitted | {"config": _STYLE, "background": "transparent"}
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def intervals(rows: Rows, title: str, form: str = ".2f") -> Any:
    """Rows of `label`, `value`, `low` and `high`."""
    floor = min([0, *(row["low"] for row in rows if row["low"] is not None)])
    axis = alt.Axis(title=title, format=form.replace(".2f", ".1f"), tickCount=5)
    scale = alt.Scale(domain=[max(floor, -1), 1], clamp=True)
    base = _chart(rows).encode(y=alt.Y("label:N", sort=_labels(rows), title=None))
    value = alt.X("value:Q", axis=axis, scale=scale)
    return alt.layer(
        base.mark_rule(color=BLUE, strokeWidth=2).encode(x="low:Q", x2="high:Q"),
        base.mark_point(color=BLUE, filled=True, size=60, opacity=1).encode(x=value),
        base.mark_text(dy=-10, color=INK).encode(x=value, text=alt.Text("value:Q", format=form)),
    ).properties(height=(_ROW_HEIGHT + 6) * len(rows))


def trend(rows: Rows) -> Any:
    """Weekly `alpha`, with its interval as a band."""
    base = _chart(rows).encode(x=_days("week"))
    scale = alt.Scale(domain=[-0.25, 1], clamp=True, nice=False)
    alpha = alt.Y("alpha:Q", title="alpha", scale=scale, axis=alt.Axis(values=[0, 0.5, 1]))
    return alt.layer(
        base.mark_area(color=BLUE, opacity=0.15).encode(y="alpha_low:Q", y2="alpha_high:Q"),
        base.mark_line(color=BLUE, point={"color": BLUE}).encode(y=alpha),
    ).properties(height=110)


def heat_map(rows: Rows, x_title: str | None, y_title: str | None, floor: float = 0) -> Any:
    """Rows of `x`, `y`, a `share` that shades the cell, and the `text` written in it."""
    base = _chart(rows).encode(
        x=alt.X("x:N", title=x_title, axis=alt.Axis(orient="top", labelAngle=0, labelLimit=60)),
        y=alt.Y("y:N", title=y_title),
    )
    shade = alt.Scale(range=["#f1f6fb", "#7db4de"], domain=[floor, 1], clamp=True)
    return alt.layer(
        base.mark_rect(stroke="white").encode(color=alt.Color("share:Q", scale=shade, legend=None)),
        base.mark_text(color=INK).encode(text="text:N"),
    ).properties(height=(_ROW_HEIGHT + 2) * len({row["y"] for row in rows}))


def drift(rows: Rows) -> Any:
    """Daily `agreement` beside its baseline, with alarms and new judge versions marked."""
    base = _chart(rows).encode(x=_days("day"))
    axis = alt.Axis(format=".0%", tickCount=4)
    agreement = alt.Y("agreement:Q", title="agrees with reviewers", axis=axis)
    lines = base.encode(detail="judge_version:N")
    starts = base.transform_filter("datum.is_new_version")
    return alt.layer(
        lines.mark_line(color=BLUE, strokeWidth=1.5).encode(y=agreement),
        lines.mark_line(color=INK, strokeDash=[4, 3], strokeWidth=1).encode(
            y="baseline_agreement:Q"
        ),
        starts.mark_rule(color=GREY),
        starts.mark_text(align="left", baseline="bottom", dx=3, dy=-3, limit=70, color=INK).encode(
            y=alt.value(130), text="judge_version:N"
        ),
        base.transform_filter("datum.is_alarm")
        .mark_point(shape="triangle-up", color=ORANGE, filled=True, size=80, opacity=1)
        .encode(y=agreement),
    ).properties(height=130)


def bars(rows: Rows, form: str = ",") -> Any:
    """Rows of `label` and `value`, in order. Those with `is_loss` are drawn in outline."""
    room = 1.18 * max((row["value"] for row in rows), default=1)
    base = _chart(rows).encode(
        y=alt.Y(
            "label:N",
            sort=_labels(rows),
            title=None,
            axis=alt.Axis(ticks=False, domain=False, labelLimit=170),
        ),
        x=alt.X("value:Q", axis=None, scale=alt.Scale(domain=[0, room or 1], nice=False)),
    )
    is_loss = alt.when("datum.is_loss")
    return alt.layer(
        base.mark_bar().encode(
            fill=is_loss.then(alt.value("#fbe9dc")).otherwise(alt.value(BLUE)),
            stroke=is_loss.then(alt.value(ORANGE)).otherwise(alt.value(BLUE)),
        ),
        base.mark_text(align="left", dx=4, color=INK).encode(text=alt.Text("value:Q", format=form)),
    ).properties(height=_ROW_HEIGHT * len(rows))


def queue_days(rows: Rows) -> Any:
    """Daily `inflow` as bars and `backlog` as a line, with floods marked."""
    base = _chart(rows).encode(x=_days("day"))
    inflow = alt.Y("inflow:Q", title="items", axis=alt.Axis(tickCount=4))
    return alt.layer(
        base.mark_bar(color="#b9c6d3", size=max(1, 260 // max(len(rows), 20))).encode(y=inflow),
        base.mark_line(color=BLUE, strokeWidth=1.5).encode(y="backlog:Q"),
        base.transform_filter("datum.is_flood")
        .mark_point(shape="triangle-up", color=ORANGE, filled=True, size=80, opacity=1)
        .encode(y=inflow),
    ).properties(height=120)


def _labels(rows: Rows) -> list[str]:
    return [row["label"] for row in rows]


def _days(field: str) -> alt.X:
    axis = alt.Axis(format="%-d %b", tickCount=5, grid=False, labelOverlap=True, labelSeparation=10)
    return alt.X(f"{field}:T", title=None, axis=axis, scale=alt.Scale(type="utc"))


def _chart(rows: Rows) -> alt.Chart:
    plain = [
        {k: v.isoformat() if isinstance(v, date) else v for k, v in row.items()} for row in rows
    ]
    return alt.Chart({"values": plain})
