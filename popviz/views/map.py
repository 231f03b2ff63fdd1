"""Where the accessions come from."""

import numpy as np
import pandas as pd
from bokeh.models import CustomJSTickFormatter

from popviz.style.palette import INK
from popviz.views import theme
from popviz.views.controls import ZOOM
from popviz.views.places import outlines, places
from popviz.views.view import Drawing, View

_DEGREES = """
const degrees = +(((tick + 540) % 360) - 180).toFixed(4)
return `${Math.abs(degrees)}°${degrees % 180 ? sides[+(degrees > 0)] : ""}`"""


class Map(View):
    """Accessions at their coordinates, or else in the middle of their country.

    Those of one country that are too close to tell apart share a pie, which splits as you zoom in.
    Click a pie, draw around some, or pick a country, to select.
    """

    title = "Map"
    hint = "Click a pie or draw around some; Ctrl and the wheel zoom"
    script = "map.js"
    legends = ("groups", "passport")
    height = 400

    def draw(self) -> Drawing:
        spots = places(self.state.level.passport)
        if np.isnan(spots.latitude).all():
            return Drawing.note(
                "For a map, the passport needs the columns latitude and longitude "
                "(decimal degrees), or a column country."
            )
        figure = theme.plot(self.height, x="Longitude", y="Latitude", tools=theme.lasso())
        figure.xaxis.formatter = CustomJSTickFormatter(args={"sides": "WE"}, code=_DEGREES)
        figure.yaxis.formatter = CustomJSTickFormatter(args={"sides": "SN"}, code=_DEGREES)
        figure.xaxis.ticker.update(mantissas=[1, 3, 6], desired_num_ticks=7)
        figure.yaxis.bounds = (-90, 90)
        figure.min_border_left = theme.MARGIN + 8
        borders = theme.columns("borders", "x", "y")
        figure.line("x", "y", source=borders, color=INK, alpha=0.6, width=0.8)
        wedges = theme.columns("wedges", "x", "y", "radius", "start", "end", "colour")
        figure.wedge(
            *("x", "y", "radius", "start", "end"),
            source=wedges,
            radius_units="screen",
            fill_color="colour",
            line_color=None,
        )
        codes, names = pd.factorize(spots.country, sort=True)
        data = {
            "x": spots.longitude,
            "y": spots.latitude,
            "country": codes,
            "countries": names.tolist(),
            "exact": spots.exact,
            "borders": outlines(),
        }
        menus = """
            <select data-country aria-label="Select a country"></select>
            <select data-colour aria-label="Colour the pies by"></select>"""
        html = '<div data-figure="map"></div><div class="legend" data-counts></div>'
        return Drawing({"map": figure}, data, html, tools=ZOOM + menus)
