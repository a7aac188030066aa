#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <cucpu/small_float.h>
#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <string>

#include "request_cost.h"
#include "translator_properties.h"

using namespace cucpu;

namespace {

template <typename Address>
WarpAccess warp_access(unsigned lanes, unsigned width, Address address) {
  WarpAccess access{lanes, width, {}};
  for (unsigned lane = 0; lane < 32; ++lane) access.addresses[lane] = address(lane);
  return access;
}

}  // namespace

TEST_CASE("any soup of tokens is translated with every line kept in place") {
  const std::vector<std::string> words = {"<<<",
                                          ">>>",
                                          "<",
                                          ">",
                                          "(",
                                          ")",
                                          "{",
                                          "}",
                                          "[",
                                          "]",
                                          "[0]",
                                          ";",
                                          ",",
                                          "=",
                                          "*",
                                          "&",
                                          "::",
                                          ":",
                                          "k",
                                          "x",
                                          "float",
                                          "for",
                                          "if",
                                          "else",
                                          "do",
                                          "while",
                                          "return",
                                          "struct",
                                          "extern",
                                          "__shared__",
                                          "__device__",
                                          "__global__ void k(int* p)",
                                          "__launch_bounds__",
                                          "cudaMalloc",
                                          "\"",
                                          "'",
                                          "R\"(\n)\"",
                                          "\n",
                                          "\n# 7 \"a.cu\"\n",
                                          "\n#pragma unroll\n"};
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (unsigned n = random() % 60; n > 0; --n) text += words[random() % words.size()] + " ";
    INFO(text);
    REQUIRE(translation_keeps_lines(text, round % 2 == 0));
  }
}

TEST_CASE("a system header passes through untouched") {
  const std::string text =
      "# 1 \"/usr/include/a.h\" 1 3\nvoid f() { int x; for (;;) k<<<1, 1>>>(); }\n";
  CHECK(translate(text, true).text.starts_with(text));
}

TEST_CASE("nesting without end is refused, and does not overflow the stack") {
  const std::string braces = std::string(100000, '{') + std::string(100000, '}');
  const Translation translation = translate("void f()" + braces, true);
  REQUIRE(translation.diagnostics.size() == 1);
  CHECK(translation.diagnostics[0].kind == Diagnostic::kUnsupported);
}

TEST_CASE("idle lanes cost nothing, and the ideal counts each address once") {
  const Cost strided = sectors(warp_access(0xFF, 4, [](unsigned lane) { return 128 * lane; }));
  CHECK(strided.actual == 8);
  CHECK(strided.ideal == 1);
  const Cost broadcast = sectors(warp_access(~0u, 16, [](unsigned) { return 64; }));
  CHECK(broadcast.actual == 1);
  CHECK(broadcast.ideal == 1);
  const Cost column =
      wavefronts(warp_access(0xFFFF, 16, [](unsigned lane) { return 128 * lane; }), true);
  CHECK(column.actual == 16);
  CHECK(column.ideal == 2);
}

TEST_CASE("every 16-bit float survives a round trip, and halfway cases round to even") {
  for (const int exponent_bits : {kHalfExponentBits, kBfloatExponentBits}) {
    for (unsigned short bits = 0; std::isfinite(decode_small_float(bits + 1, exponent_bits));
         ++bits) {
      const double value = decode_small_float(bits, exponent_bits);
      const double halfway = (value + decode_small_float(bits + 1, exponent_bits)) / 2;
      REQUIRE(encode_small_float(-value, exponent_bits) == (bits | 0x8000));
      REQUIRE(encode_small_float(halfway, exponent_bits) == bits + bits % 2);
      REQUIRE(encode_small_float(halfway, exponent_bits, Rounding::kUp) == bits + 1);
      REQUIRE(encode_small_float(-halfway, exponent_bits, Rounding::kUp) == (bits | 0x8000));
    }
  }
  CHECK(decode_small_float(0x7BFF, kHalfExponentBits) == 65504);
  CHECK(decode_small_float(1, kHalfExponentBits) == 0x1p-24);
  CHECK(encode_small_float(1e9, kHalfExponentBits, Rounding::kTowardZero) == 0x7BFF);
}
