# Lists the package's public names. As a script, it prints the julia.txt of a new release.

using VTKPress

public_names() = [
    "$(Base.isexported(owner, name) ? "export" : "public") $(nameof(owner)).$name" for
    owner in (VTKPress, VTKCellTypes, PolyData) for name in names(owner) if name != nameof(owner)
]

abspath(PROGRAM_FILE) == (@__FILE__) && foreach(println, public_names())
