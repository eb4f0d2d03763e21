package verify

import (
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// Each project has a test that a change from "* 2" to "* 3" breaks, one that always fails, and one that is skipped.
func TestRunnersOfWholeSuites(t *testing.T) {
	const ruby = "def fee(days) = days * 2\n"
	for _, c := range []struct {
		tool, source string
		files        files
		want         []string
	}{
		{"rspec", "lib/fee.rb", files{
			".rspec": "", "lib/fee.rb": ruby,
			"spec/fee_spec.rb": "require 'fee'\ndescribe 'fee' do\nit('doubles') { expect(fee(2)).to eq 4 }\nit('is red') { raise }\nit 'waits'\nend\n",
		}, []string{"new spec/fee_spec.rb:3 fee doubles: Failure/Error: it('doubles') { expect(fee(2)).to eq 4 } expected: 4 got: 6 (compared using ==)", "old fee is red"}},
		{"rake", "lib/fee.rb", files{
			"Rakefile": "require 'rake/testtask'\nRake::TestTask.new\n", "lib/fee.rb": ruby,
			"test/test_fee.rb": "require 'minitest/autorun'\nrequire 'fee'\nclass FeeTest < Minitest::Test\n" +
				"def test_doubles = assert_equal(4, fee(2))\ndef test_red = raise\ndef test_waits = skip\nend\n",
		}, []string{"new test/test_fee.rb:4 test_doubles: Expected: 4 Actual: 6", "old test_red"}},
		{"phpunit", "fee.php", files{
			"phpunit.xml": `<phpunit bootstrap="fee.php"><testsuite name="all"><directory>tests</directory></testsuite></phpunit>`,
			"fee.php":     "<?php function fee($days) { return $days * 2; }\n",
			"tests/FeeTest.php": "<?php class FeeTest extends PHPUnit\\Framework\\TestCase {\nfunction testDoubles() { $this->assertSame(4, fee(2)); }\n" +
				"function testRed() { throw new Error(); }\nfunction testRisky() {}\n}\n",
		}, []string{"new tests/FeeTest.php:2 testDoubles: Failed asserting that 6 is identical to 4.", "old testRed"}},
		{"mix", "lib/fee.ex", files{
			"mix.exs":    "defmodule Bank.MixProject do\nuse Mix.Project\ndef project, do: [app: :bank, version: \"0.1.0\"]\nend\n",
			"lib/fee.ex": "defmodule Fee do\ndef of(days), do: days * 2\nend\n", "test/test_helper.exs": "ExUnit.start()\n",
			"test/fee_test.exs": "defmodule FeeTest do\nuse ExUnit.Case\ntest \"doubles\", do: assert(Fee.of(2) == 4)\n" +
				"test \"is red\", do: flunk()\n@tag :skip\ntest \"waits\", do: flunk()\nend\n",
		}, []string{"new test/fee_test.exs:3 doubles: Assertion with == failed code: assert Fee.of(2) == 4 left: 6 right: 4", "old is red"}},
		{"busted", "fee.lua", files{
			".busted": "return {}\n", "fee.lua": "return function(days) return days * 2 end\n",
			"spec/fee_spec.lua": "it('doubles', function() assert(require('fee')(2) == 4, 'not 4') end)\nit('is red', error)\npending('waits')\n",
		}, []string{"new spec/fee_spec.lua:1 doubles: spec/fee_spec.lua:1: not 4", "old is red"}},
		{"zig", "fee.zig", files{
			"build.zig": `pub fn build(b: *@import("std").Build) void {
				const module = b.createModule(.{ .root_source_file = b.path("fee.zig"), .target = b.graph.host });
				b.step("test", "").dependOn(&b.addRunArtifact(b.addTest(.{ .root_module = module })).step); }`,
			"fee.zig": "fn fee(days: u8) u8 { return days * 2; }\ntest \"doubles\" { try @import(\"std\").testing.expectEqual(4, fee(2)); }\n" +
				"test \"is red\" { return error.Red; }\ntest \"waits\" { return error.SkipZigTest; }\n",
		}, []string{"new fee.zig:2 fee.test.doubles: expected 4, found 6", "old fee.test.is red"}},
	} {
		t.Run(c.tool, func(t *testing.T) {
			if c.tool == "zig" {
				testenv.Long(t) // it first compiles its build system
			}
			testenv.Tool(t, c.tool)
			p := open(t, c.files)
			p.write(files{c.source: strings.Replace(c.files[c.source], "* 2", "* 3", 1)})
			expect(t, p.unasked(c.source), c.want...)
		})
	}
}
