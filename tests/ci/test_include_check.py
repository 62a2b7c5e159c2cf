import pytest

import check_includes


@pytest.mark.parametrize(
    ("file", "include", "status"),
    [
        ("src/signal/a.cpp", '"reion/density/b.hpp"', 0),
        ("src/density/a.cpp", '"signal/b.hpp"', 1),
        ("include/reion/nn/a.hpp", '"reion/cosmology/b.hpp"', 1),
        ("include/reion/core/a.hpp", "<hwy/highway.h>", 1),
        ("src/pipeline/a.cpp", '"reion/io/hdf5/reader.hpp"', 1),
    ],
)
def test_rules(tmp_path, file, include, status):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {include}\n")
    assert check_includes.main(tmp_path) == status
