<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="healthy" tests="1" failures="0" errors="0" time="24.991">
  <testsuite name="healthy" tests="1" failures="0" errors="0" time="24.991">
    <testcase name="Step 1: a rolling restart" classname="lastcall.healthy" time="14.489">
