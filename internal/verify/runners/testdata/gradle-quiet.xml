<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="FeeTest" tests="2" skipped="0" failures="1" errors="0" timestamp="2026-12-31T22:09:02.170Z" time="0.051">
  <properties/>
  <testcase name="ok" classname="FeeTest" time="0.008"/>
  <testcase name="doubles" classname="FeeTest" time="0.003">
    <failure message="java.lang.AssertionError: expected:&lt;4&gt; but was:&lt;6&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;4&gt; but was:&lt;6&gt;
	at org.junit.Assert.fail(Assert.java:89)
	at org.junit.Assert.failNotEquals(Assert.java:835)
	at org.junit.Assert.assertEquals(Assert.java:647)
	at org.junit.Assert.assertEquals(Assert.java:633)
	at FeeTest.doubles(FeeTest.java:2)
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
