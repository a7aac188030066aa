"""Random ways to spell a program must not change what it does, or where a finding points."""

import random
import re

import pytest

from cpu.cpu_tools import build_text, run

GAPS = [" ", " ", " ", "\n", "\r\n", "\t", " /* <<< { */ ", " // >>>( __shared__ \n", " \\\n "]
KERNELS = ["add", ":: add", "( add )", "math :: times < int , ( 4 >> 2 ) >", "table [ 0 ]"]
ONES = ["1", "dim3 ( 1 , 1 )", "2 >> 1", "0 < 1", "kOne < Box < int >>", "dim3 { 1 }"]
DECOYS = ['"k<<<1, 1>>>(x)"', 'R"x(")>>>(")x"', "'\"'", "1'000", '"\\\\"']
# Each runs BODY exactly once.
WRAPPERS = [
    "{ BODY }",
    "if ( 1 ) BODY else return ;",
    "if ( 0 ) ; else if ( 1 ) BODY",
    "for ( int i = 0 ; i < 1 ; i ++ ) BODY",
    "do BODY while ( 0 ) ;",
    "while ( 1 ) { BODY break ; }",
    "for ( int once : { 1 } ) BODY",
    "switch ( 1 ) { case 0 : int unset ; break ; case 1 : BODY }",
    "[ & ] { BODY } ( ) ;",
    "{ int a [ 2 ] [ 2 ] = { } , * q = a [ 1 ] , z ; z = * q ; if ( z == a [ 0 ] [ 1 ] ) BODY }",
]
HEAD = """#include <initializer_list>
template <typename T> struct Box {};
template <typename T> constexpr int kOne = 1;
__global__ void add(int* p, int v) { *p += v; }
namespace math { template <typename T, int N> __global__ void times(T* p, T v) { *p += N * v; } }
void (*table[])(int*, int) = {add};
"""


def wrap(rng, statement):
    for _ in range(rng.randint(0, 4)):
        # An `if` with no `else` would capture that of the wrapper around it.
        statement = f"{{ {statement} }}" if statement.count("if") else statement
        statement = rng.choice(WRAPPERS).replace("BODY", statement)
    return statement


def random_program(rng, statements):
    launches = [
        f"{rng.choice(KERNELS)} {rng.choice(['<<<', '<< <'])} {rng.choice(ONES)} , "
        f"{rng.choice(ONES)} {rng.choice(['>>>', '>> >'])} ( p , {i} ) ;"
        for i in range(statements)
    ]
    in_kernel = " ".join(wrap(rng, f"* p += {i} ;") for i in range(statements))
    on_host = " ".join(f"{wrap(rng, launch)} ( void ) DECOY ;" for launch in launches)
    text = (
        f"__global__ void all ( int * p ) {{ {in_kernel} }} void work ( int * p ) {{ {on_host} }}"
    )
    text = re.sub(" ", lambda _: rng.choice(GAPS), text)
    text = re.sub("DECOY", lambda _: rng.choice(DECOYS), text)
    return f"""{HEAD}{text}
int main() {{
  int* p;
  cudaMallocManaged(&p, 4);
  *p = 0;
  work(p);
  all<<<1, 1>>>(p);
  cudaDeviceSynchronize();
  printf("%d", *p);
  return p[1];
}}"""


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))]
)
def test_spelling_changes_nothing(cucpu, tmp_path, seed):
    text = random_program(random.Random(seed), 40)
    result = run(build_text(cucpu, text, tmp_path))
    assert result.stdout == str(2 * sum(range(40)))
    assert [(f["kind"], f["line"]) for f in result.findings] == [
        ("out-of-bounds", text.count("\n"))
    ]
