"""Transformed copies of a clip, made with FFmpeg's filters."""

from contextlib import ExitStack
from fractions import Fraction

import av

from mienspot.core.intervals import compute_event_iou


def _apply_filters(sources, filters):
    with ExitStack() as stack:
        containers = [stack.enter_context(av.open(source)) for source in sources]
        graph = av.filter.Graph()
        inputs = [graph.add_buffer(template=container.streams.video[0]) for container in containers]
        nodes = [graph.add(*spec.split("=", 1)) for spec in filters]
        graph.link_nodes(*nodes, sink := graph.add("buffersink"))
        for index, node in enumerate(inputs):
            node.link_to(nodes[0], 0, index)
        graph.configure()
        for node, container in zip(inputs, containers, strict=True):
            for frame in container.decode(video=0):
                node.push(frame)
            node.push(None)
        while True:
            try:
                yield sink.pull()
            except EOFError:
                return


def remake(sources, path, *filters, pixels="yuv420p", rotation=0, codec="libx264"):
    """The first filter takes every source. Each frame keeps the time that the filters give it."""
    sources = sources if isinstance(sources, list) else [sources]
    with av.open(path, "w") as container:
        options = {"preset": "ultrafast", "crf": "16", "g": "30"} if codec == "libx264" else {"b": "4M"}
        stream = container.add_stream(codec, 30, options)
        for index, frame in enumerate(_apply_filters(sources, [*filters, f"format={pixels}"])):
            if not index:
                stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = frame.width, frame.height, pixels
                if path.suffix in (".mp4", ".mov", ".mkv"):
                    stream.cctx.time_base = Fraction(1, 6000)
                if rotation:
                    stream.set_display_rotation(rotation)
            frame.pict_type = av.video.frame.PictureType.NONE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def assert_same_events(found, expected, within_s=0.1, shift_s=0.0):
    assert [event.kind for event in found] == [event.kind for event in expected]
    assert len(expected) > 0
    for one, other in zip(found, expected, strict=True):
        assert abs(one.onset_s - other.onset_s - shift_s) <= within_s
        assert abs(one.offset_s - other.offset_s - shift_s) <= within_s


def hit_of(truth, found):
    """The one event that covers a true one."""
    (hit,) = (event for event in found if compute_event_iou(event, truth) >= 0.5)
    return hit
