"""What a release promises, as lines of text. `promises.py tests/releases/X.Y` records them."""
import ctypes
import hashlib
import itertools
import json
import re
import sys
from pathlib import Path

from binding import CONSTANTS, HEADER, LIBRARY
from cpp_names import cpp_names
from environment import BUILD, COMMAND, ROOT, run

ADD_ONS = [f"libvtkpress_{name}_shared.so.1" for name in ["hdf5", "mpi", "mpi_hdf5", "particles"]]
IN_PLACE = {"PYTHONPATH": str(ROOT / "bindings/python"), "VTKPRESS_PREFIX": str(BUILD)}


def dynamic_symbols(library, which):
    listing = run("nm", "-D", f"--{which}-only", library).stdout.decode()
    return sorted(re.findall(r"(\S+)$", listing, re.M))


def exported_symbols(file_name="libvtkpress.so"):
    """Leaves out what the libraries of one build export only for each other."""
    symbols = dynamic_symbols(BUILD / "lib" / file_name, "defined")
    return [symbol for symbol in symbols if "VTKPRESS_PRIVATE_" not in symbol]


def add_on_symbols():
    return [f"{soname} {symbol}" for soname in ADD_ONS for symbol in exported_symbols(soname)]


def installed_names():
    """What a full build installs for users to name."""
    (targets,) = BUILD.glob("CMakeFiles/Export/**/vtkpress-targets.cmake")
    names = re.findall(r"^add_library\((\S+)", targets.read_text(), re.M)
    lines = [f"CMake target {name}" for name in names]
    lines += [f"pkg-config {path.stem}" for path in BUILD.glob("*.pc")]
    usage = run(BUILD / "bin/vtkpress-stage", "--help").stdout.decode()
    lines += [f"vtkpress-stage {flag}" for flag in re.findall(r"^ +(--[a-z-]+)", usage, re.M)]
    return sorted(lines)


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
    yield re.search(r"VTKP_NO_ANSWER = \w+", HEADER)[0]
    yield from re.findall(r"^enum \w+", HEADER, re.M)
    for header in (ROOT / "include/vtkpress").glob("*.h"):
        for name in re.findall(r"^VTKP_API .*?(\w+)\(", header.read_text(), re.M):
            yield f"{header.name} declares {name}"


def fortran_modules():
    texts = (re.sub(r"&\n *", "", path.read_text()) for path in (ROOT / "src").rglob("*.f90"))
    return {re.search(r"^module (\w+)", text, re.M)[1]: text for text in texts}


def fortran_names():
    """A module that another gathers is private, and so is a name without the prefix. The constants
    are generated from C's."""
    modules = fortran_modules()
    gathered = re.findall(r"^ *use (vtkpress_\w+)", modules["vtkpress"], re.M)
    sources = {"vtkpress": "".join(modules[name] for name in gathered)}
    sources |= {path.stem: modules[path.stem] for path in ROOT.glob("src/*_fortran/vtkpress_*.f90")}
    for module, text in sources.items():
        public = re.findall(r"\bvtkp_\w+", " ".join(re.findall(r"^ *public ::.*", text, re.M)))
        yield from (f"fortran module {module} has {name}" for name in public)
        for name, body in re.findall(r"^ *type,[^\n]*:: (\w+)\n(.*?)end type", text, re.M | re.S):
            for model, binding in re.findall(r"procedure\((\w+)\), deferred :: (\w+)", body):
                arguments = re.search(rf"(?:subroutine|function) {model}(\(.*?\))", text)[1]
                yield from [f"fortran type {name} defers {binding}{arguments}"] * (name in public)


def fortran_interface():
    """The names of arguments are keywords. More may follow them, so each prefix is a line."""
    public = {line.split()[-1] for line in fortran_names()}
    for text in fortran_modules().values():
        pattern = r"(?:subroutine|function) (vtkp_(?!span)\w+|of_float64)\((.*?)\)"
        for name, arguments in re.findall(pattern, text):
            name = re.sub(r"(32|64|_at|_whole)$", "", name.replace("of_float64", "vtkp_view"))
            words = arguments.split(", ")
            lines = [f"fortran {name} {' '.join(words[: n + 1])}" for n in range(len(words))]
            yield [line.strip() for line in lines if name in public]


def python_interface():
    script = Path(__file__).with_name("python_names.py")
    return run(sys.executable, "-B", script, env=IN_PLACE).stdout.decode().splitlines()


def interface(with_prefixes):
    lines = [*c_interface(), *fortran_names()]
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


def outline(release):
    """Leaves the arrays to values.txt, and the depths of an index to the files that it lists."""
    lines = {line for path in kept_files(release) for line in contents(path)}
    return sorted(line for line in lines if not re.search(r' \["|\.arrays|\]\.parts', line))


def record(release):
    for name, lines in {
        "symbols": exported_symbols(),
        "add-on-symbols": add_on_symbols(),
        "installed": installed_names(),
        "interface": interface(with_prefixes=False),
        "cpp": cpp_names(),
        "python": python_interface(),
        "contents": outline(release),
    }.items():
        (release / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
