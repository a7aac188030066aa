<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="Doe, Jane">
    <testcase classname="doejane_4711.04_tiling" name="Whole tiles">
    </testcase>
    <testcase classname="doejane_4711.04_tiling" name="Ragged edges">
      <failure message="c[0][0] is 234, expected 244 (1024 of 1024 elements wrong); each sum stops after 32 of its 33 terms: the last tile along K was dropped"/>
    </testcase>
    <testcase classname="doejane_4711.04_tiling" name="Fewer global loads">
      <failure message="c[0][0] is 252, expected 263 (2948 of 2961 elements wrong); each sum stops after 32 of its 39 terms: the last tile along K was dropped"/>
    </testcase>
  </testsuite>
  <testsuite name="Poe, Zoe">
    <testcase classname="Poe_Zoe_4712_cb48ea.04_tiling" name="Whole tiles">
    </testcase>
    <testcase classname="Poe_Zoe_4712_cb48ea.04_tiling" name="Ragged edges">
    </testcase>
    <testcase classname="Poe_Zoe_4712_cb48ea.04_tiling" name="Fewer global loads">
    </testcase>
  </testsuite>
  <testsuite name="Roe, Rick">
    <testcase classname="roerick_4713.04_tiling" name="Whole tiles">
    </testcase>
    <testcase classname="roerick_4713.04_tiling" name="Ragged edges">
      <failure message="c[0][0] is 234, expected 244 (1024 of 1024 elements wrong); each sum stops after 32 of its 33 terms: the last tile along K was dropped"/>
    </testcase>
    <testcase classname="roerick_4713.04_tiling" name="Fewer global loads">
      <failure message="c[0][0] is 252, expected 263 (2948 of 2961 elements wrong); each sum stops after 32 of its 39 terms: the last tile along K was dropped"/>
    </testcase>
  </testsuite>
</testsuites>
