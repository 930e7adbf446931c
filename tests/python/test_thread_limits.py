"""More threads are asked for than the process can afford."""
import resource

import numpy as np
import pytest

from environment import COMMAND, run
from readers import assert_has, read

SIDE = 200  # an array of 128 blocks


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    values = np.arange(SIDE**3, dtype="int32") // 7
    values.tofile(folder / "p.raw")
    pack = ["pack", "p.raw", "one.vti", "--type=i32", f"--dims={SIDE},{SIDE},{SIDE}", "--name=p"]
    run(COMMAND, *pack, "--threads=1", cwd=folder)
    assert_has(read("vtk", [folder / "one.vti"])[0], {"point": {"p": values}})
    return folder, [word.replace("one", "many") for word in pack]


@pytest.mark.parametrize(
    "limit, threads, env",
    [
        (resource.RLIMIT_AS, 192, {}),
        (resource.RLIMIT_DATA, 192, {}),
        (resource.RLIMIT_AS, 0, {"OMP_NUM_THREADS": "192"}),
        (resource.RLIMIT_AS, 192, {"OMP_STACKSIZE": "512M"}),
        (resource.RLIMIT_AS, 192, {"OMP_STACKSIZE": "64k"}),
    ],
)
def test_a_limit_on_memory_makes_the_team_smaller(packed, limit, threads, env):
    folder, pack = packed
    for words in [pack, ["diff", "one.vti", "many.vti"]]:
        result = run(
            COMMAND,
            *words,
            f"--threads={threads}",
            cwd=folder,
            env=env,
            preexec_fn=lambda: resource.setrlimit(limit, (1000000 * 1024,) * 2),
        )
        assert not result.stderr
    assert (folder / "many.vti").read_bytes() == (folder / "one.vti").read_bytes()
