"""Colours for both themes, as Material settings and as the CSS variables that drawings use."""

from typing import Any

PROJECTOR_SCALE = 1.35
_HEADER = "#1d3b53"
# Material's buttons, made to match those of our own components.
_BUTTON = {
    "fontSize": "calc(13px * var(--gw-scale, 1))",
    "lineHeight": 1.35,
    "letterSpacing": 0,
    "minHeight": "30px",
    "minWidth": 0,
    "padding": "0 10px",
    "whiteSpace": "nowrap",
    "boxShadow": "none",
}
_AS_WIDE_AS_ITS_TEXT = {"width": "auto", "flex": "1 0 auto"}
_TOOLTIP = {
    "defaultProps": {"describeChild": True, "disableInteractive": True},  # A button keeps its own name.
    "styleOverrides": {
        "tooltip": {"width": "max-content", "fontSize": _BUTTON["fontSize"], "fontWeight": 400}
    },
}
_COLOURS = {
    "light": {
        "ink": "#1f2933",
        "muted": "#5b6773",
        "paper": "#ffffff",
        "surface": "#f1f4f7",
        "border": "#d6dce2",
        "accent": "#0068a5",
        "danger": "#b93815",
        "good": "#00745a",
        "warning": "#8f5f00",
    },
    "dark": {
        "ink": "#e6eaee",
        "muted": "#a0acb8",
        "paper": "#1c2229",
        "surface": "#11161b",
        "border": "#37414c",
        "accent": "#63b8ee",
        "danger": "#ff9470",
        "good": "#4fd1ab",
        "warning": "#f0c05a",
    },
}


def css_variables(dark: bool) -> dict[str, str]:
    scheme = "dark" if dark else "light"
    return {f"--gw-{name}": value for name, value in _COLOURS[scheme].items()} | {"color-scheme": scheme}


def material_theme(scale: float = 1) -> dict[str, Any]:
    return {
        scheme: {
            "palette": {
                "primary": {"main": colours["accent"]},
                "background": {"default": colours["paper"], "paper": colours["paper"]},
            },
            "shape": {"borderRadius": 6},
            "typography": {
                "fontSize": 12 * (1 + scale) / 2,
                "button": {"textTransform": "none"},
            },
            "components": {
                "MuiButton": {"styleOverrides": {"root": {"&&&": _BUTTON}}},
                "MuiToggleButton": {"styleOverrides": {"root": {"&&&": _BUTTON | _AS_WIDE_AS_ITS_TEXT}}},
                "MuiTooltip": _TOOLTIP,
                "MuiInputAdornment": {"styleOverrides": {"root": {"& button": {"color": colours["muted"]}}}},
            },
        }
        for scheme, colours in _COLOURS.items()
    }


PAGE_STYLE = {
    "&.mui-light": css_variables(dark=False),
    "&.mui-dark": css_variables(dark=True),
    "& .header": {"background": _HEADER, "color": "#fff", "boxShadow": "none"},
    "& .MuiToolbar-root": {
        "minHeight": "44px",
        "height": "44px",
        "paddingLeft": "12px",
        "paddingRight": "4px",
    },
    "& main": {"background": "var(--gw-surface)", "color": "var(--gw-ink)"},
}
