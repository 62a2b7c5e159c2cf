#!/usr/bin/env bash
# Run as `./run wheel [PYTHON]`. The system's compiler builds it, since a wheel uses the system's C++
# runtime, and auditwheel then copies the environment's libraries in.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
libraries=$CMAKE_PREFIX_PATH/lib
work=$root/build/wheel
unset PYTHONPATH
rm -rf "$work/tools" "$work/lib" "$work/plain"
"${1:-python}" -m venv "$work/tools"
# The environment's linker belongs to its own compiler.
PATH=$work/tools/bin:$(command -p getconf PATH)
export CC=gcc CXX=g++ LDFLAGS=-Wl,-rpath,$work/lib
pip install --quiet auditwheel patchelf
pip wheel --no-deps --wheel-dir "$work/plain" --config-settings "build-dir=$work/{wheel_tag}" "$root"

# Copies of the two libraries ask newer_runtime for their symbols' versions. It defines the newest,
# and leaves the rest to the system's runtime.
mkdir "$work/lib" && cd "$work/lib"
cp "$libraries"/{libdnnl.so.3,libhwy.so.1} .
{
  objdump -p lib* | grep -oE '(GLIBCXX|CXXABI|GCC)_[0-9.]+' | sort -u |
    grep -vxE 'CXXABI_1.3.15|GCC_13.0.0' | sed 's/$/ {};/'
  echo 'CXXABI_1.3.15 { __cxa_call_terminate; }; GCC_13.0.0 { __extendbfsf2; };'
} >versions
g++ -std=c++20 -O2 -shared -fPIC "$root/packaging/newer_runtime.cpp" -o libnewer_runtime.so \
  -Wl,--version-script=versions,-soname,libnewer_runtime.so,--no-as-needed -lstdc++ -lgcc_s
patchelf --replace-needed libstdc++.so.6 libnewer_runtime.so \
  --replace-needed libgcc_s.so.1 libnewer_runtime.so libdnnl.so.3 libhwy.so.1
# Under their own names, auditwheel would take the two versions to be asked of the system.
LC_ALL=C sed -i 's/CXXABI_1\.3\.15/OWNABI_1.3.15/g; s/GCC_13\.0\.0/OWN_13.0.0/g' lib*

AUDITWHEEL_LD_LIBRARY_PATH=$libraries auditwheel repair --wheel-dir "$root/build/dist" "$work"/plain/*.whl
