"""Names of channels and actions, as figures and videos show them."""

from mienspot.core.facs import ACTION_UNIT_NAMES
from mienspot.core.signals import ACTION_UNIT_PARTS, CHANNELS, FrameSignals, format_channel_name

_ACTION_UNITS = {format_channel_name(unit): unit for unit in ACTION_UNIT_PARTS}


def list_action_unit_channels(signals: FrameSignals) -> list[str]:
    """Return the names of the AU channels that `signals` has, in numerical order."""
    return [name for name in _ACTION_UNITS if name in signals]


def format_channel_label(name: str) -> str:
    """Return a label such as `AU12 lip corner puller` or `mouth corner left` for channel `name`."""
    if unit := _ACTION_UNITS.get(name):
        return f"AU{unit} {ACTION_UNIT_NAMES[unit]}"
    return name.removesuffix("_deg").replace("_", " ")


def format_channel_unit(name: str) -> str:
    """Return the unit of channel `name`, short enough for an axis."""
    return (
        CHANNELS[name]
        .unit.replace("of the inter-ocular distance", "IOD")
        .replace("the neutral opening", "neutral")
    )
