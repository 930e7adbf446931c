"""What a release promises, as lines of text. `promises.py tests/releases/X.Y` records them."""
import ctypes
import hashlib
import itertools
import json
import re
import sys
from pathlib import Path

from binding import CONSTANTS, HEADER, LIBRARY
from environment import BUILD, COMMAND, ROOT, run


def dynamic_symbols(library, which):
    listing = run("nm", "-D", f"--{which}-only", library).stdout.decode()
    return sorted(re.findall(r"(\S+)$", listing, re.M))


def exported_symbols(file_name="libvtkpress.so"):
    """Leaves out what the libraries of one build export only for each other."""
    symbols = dynamic_symbols(BUILD / "lib" / file_name, "defined")
    return [symbol for symbol in symbols if "VTKPRESS_PRIVATE_" not in symbol]


def option_table():
    """The name, values, default, meaning and scope of each option."""
    LIBRARY.vtkp_option_info.restype = ctypes.c_char_p
    fields = [CONSTANTS[f"OPTION_{name}"] for name in "NAME VALUES DEFAULT HELP SCOPE".split()]
    keys = itertools.takewhile(lambda key: LIBRARY.vtkp_option_info(key, 0), itertools.count(1))
    return [[LIBRARY.vtkp_option_info(key, field).decode() for field in fields] for key in keys]


def command_flags():
    usage = run(COMMAND, "--help").stdout.decode()
    for command in re.findall(r"^usage: vtkpress (\w+)", usage, re.M):
        text = run(COMMAND, command, "--help").stdout.decode()
        yield command, sorted(set(re.findall(r"--[a-z][a-z-]*", text)))


def c_interface():
    for text in re.findall(r"^(?:VTKP_API |typedef (?!struct))(.*?);", HEADER, re.M | re.S):
        yield re.sub(r" ?\b(?!void)\w+(?=(\[\d\])?(,|\)$))", "", " ".join(text.split()))
    yield " ".join(re.search(r"struct vtkp_array {.*?}", HEADER, re.S)[0].split())
    yield from (f"VTKP_{name} = {value}" for name, value in CONSTANTS.items())


def fortran_interface():
    """The names of arguments are keywords. More may follow them, so each prefix is a line."""
    for path in sorted((ROOT / "src").rglob("*.f90")):
        text = re.sub(r"&\n *", "", path.read_text())
        pattern = r"(?:subroutine|function) (vtkp_(?!span)\w+|of_float64)\((.*?)\)"
        for name, arguments in re.findall(pattern, text):
            name = re.sub(r"(32|64|_at|_whole)$", "", name.replace("of_float64", "vtkp_view"))
            words = arguments.split(", ")
            yield [f"fortran {name} {' '.join(words[: n + 1])}".strip() for n in range(len(words))]


def interface(with_prefixes):
    lines = list(c_interface())
    for name, values, default, _, scope in option_table():
        lines += [f"option {name} is {default} by default"]
        lines += [f"option {name} on {place}" for place in scope.split(", ")]
        lines += [f"option {name}={value}" for value in values.split("|") if value.islower()]
    for command, flags in command_flags():
        lines += [f"vtkpress {command} {flag}" for flag in flags]
    for prefixes in fortran_interface():
        lines += prefixes if with_prefixes else prefixes[-1:]
    return sorted(set(lines))


def flattened(value, key=""):
    if isinstance(value, dict):
        return [line for name in value for line in flattened(value[name], f"{key}.{name}")]
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [line for at, item in enumerate(value) for line in flattened(item, f"{key}[{at}]")]
    return [f"{key} = {json.dumps(value)}"]


def contents(path):
    """What `info` says of a file, and a hash of each array's values."""
    facts = json.loads(run(COMMAND, "info", path.name, "--json", cwd=path.parent).stdout)
    arrays = facts.pop("arrays", [])
    lines = flattened(facts)
    for array in arrays:
        raw = run(COMMAND, "extract", "--place", array["place"], "--", path, array["name"], "-")
        shape = [array[key] for key in ["place", "name", "type", "tuples", "components"]]
        lines.append(f" {json.dumps(shape)} {hashlib.sha256(raw.stdout).hexdigest()[:16]}")
    keys = [f"an array has {key}" for array in arrays for key in array]
    return [path.name + line for line in lines] + keys


def kept_files(release):
    return sorted(path for path in (release / "files").iterdir() if path.is_file())


def record(release):
    for name, lines in {
        "symbols": exported_symbols(),
        "interface": interface(with_prefixes=False),
        "contents": sorted({line for path in kept_files(release) for line in contents(path)}),
    }.items():
        (release / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
