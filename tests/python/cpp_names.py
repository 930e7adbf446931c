"""The public names of vtkpress.hpp. Listing them takes Clang, and checking a list any compiler."""
import json
import re

from environment import ROOT, run

CLASSES = ["CXXRecordDecl", "ClassTemplateDecl"]
ALIASES = ["TypeAliasDecl", "TypeAliasTemplateDecl"]
OTHERS = ["CXXMethodDecl", "FunctionDecl", "FunctionTemplateDecl", "EnumDecl"]
OTHERS += ["FieldDecl", "VarDecl", "VarTemplateDecl"]


def namespace_blocks():
    """Clang prints a syntax tree for each place that opens the namespace."""
    header = ROOT / "include/vtkpress/vtkpress.hpp"
    flags = "-std=c++17 -fsyntax-only -Xclang -ast-dump=json -Xclang -ast-dump-filter=vtkpress"
    text = run("clang++", *flags.split(), f"-I{ROOT / 'include'}", header).stdout.decode()
    return [json.loads(tree) for tree in re.findall(r"^\{$.*?^\}$", text, re.M | re.S)]


def declarations(scope):
    """Leaves out private ones, and the definitions of members outside their class."""
    is_public = scope.get("tagUsed") != "class"
    for node in scope.get("inner", []):
        is_public = node["access"] == "public" if node["kind"] == "AccessSpecDecl" else is_public
        is_own = not node.get("isImplicit") and "parentDeclContextId" not in node
        if is_public and is_own and node["kind"] in CLASSES + ALIASES + OTHERS:
            yield node


def definition_of(node):
    if node["kind"] != "ClassTemplateDecl":
        return node
    return next(inner for inner in node["inner"] if inner["kind"] == "CXXRecordDecl")


def members(name, types):
    """With those that it inherits. Of the operators, only [] and () count."""
    node = types.get(re.sub(r"<.*", "", name).split("::")[-1], {})
    if node.get("kind") == "TypeAliasDecl":
        yield from members(node["type"]["qualType"], types)
    for base in node.get("bases", []):
        if base["access"] == "public":
            yield from members(base["type"]["qualType"], types)
    for member in declarations(node):
        if re.fullmatch(r"\w+|operator(\[\]|\(\))", member["name"]):
            yield from [member["name"]] * (member["name"] != node["name"])


def cpp_names():
    top = {"inner": [node for block in namespace_blocks() for node in block["inner"]]}
    scopes = [top, *(node for node in top["inner"] if node["kind"] == "NamespaceDecl")]
    nodes = [definition_of(node) for scope in scopes for node in declarations(scope)]
    types = {n["name"]: n for n in nodes if n.get("completeDefinition") or n["kind"] in ALIASES}
    names = set()
    for node in declarations(top):
        names.add(node["name"])
        if node["kind"] in ["CXXRecordDecl", "TypeAliasDecl"]:
            names |= {f"{node['name']}::{member}" for member in members(node["name"], types)}
    return sorted(name for name in names if not name.startswith("<"))


def uses_of(names):
    """A source that compiles only if all the names exist, and none is private."""
    lines = ["#include <vtkpress/vtkpress.hpp>"]
    for number, name in enumerate(sorted(names)):
        owner = name.rpartition("::")[0]
        scope = f"struct s{number} : vtkpress::{owner}" if owner else f"namespace n{number}"
        lines.append(f"{scope} {{ using vtkpress::{name}; }};")
    return "\n".join(lines)
