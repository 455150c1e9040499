"""Shared by the timed benchmarks: long videos made without encoding, and the cost of a command."""

import subprocess
import sys
from pathlib import Path

import av

# A child inherits its parent's peak memory, so a small intermediate process measures it.
_MEASURE_SCRIPT = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def repeat_video(clip: Path, output_path: Path, count: int) -> Path:
    """Write the packets of `clip` to `output_path` `count` times, and return `output_path`."""
    with av.open(clip) as source, av.open(output_path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux(video=0) if packet.size]
        for index in range(count):
            for packet in packets:
                shift = index * source.streams.video[0].duration
                copy = av.Packet(bytes(packet))
                copy.pts, copy.dts, copy.time_base = packet.pts + shift, packet.dts + shift, packet.time_base
                copy.is_keyframe, copy.stream = packet.is_keyframe, stream
                target.mux(copy)
    return output_path


def measure_python_cost(*arguments: object) -> tuple[float, float]:
    """Return the seconds and the peak memory in MB of a new Python process with `arguments`."""
    command = [sys.executable, "-S", "-c", _MEASURE_SCRIPT, sys.executable, *map(str, arguments)]
    seconds, kilobytes = subprocess.run(command, check=True, capture_output=True).stdout.split()
    return float(seconds), int(kilobytes) * 1024 / 1e6


def measure_command_cost(*arguments: object) -> tuple[float, float]:
    """Return the seconds and the peak memory in MB of `mienspot` with `arguments`."""
    return measure_python_cost("-m", "mienspot", *arguments)
