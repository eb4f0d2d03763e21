package command

import (
	"slices"
	"strings"
	"testing"
)

// A line is inactive if and only if it ends in "// off".
const conditionalRust = `use std::fmt;
#[cfg(unix)]
fn here() {
    #[cfg(windows)] // off
    let Pair { a, b } = pair::<u8, u16>(); // off
    match x {
        #[cfg(not(unix))] // off
        Shape { x } => { // off
        } // off
        _ => {}
    }
}
#[cfg(all(unix, target_os = "macos",))] // off
#[inline] // off
pub fn away<A, B>(a: A) -> B where A: Copy, B: Copy { // off
    if a { 1 } else { 2 } // off
} // off
struct S {
    #[cfg(any())] // off
    gone: u8, // off
    kept: u8,
}
#[cfg(test)]
mod tests {
    #[cfg(not(test))] // off
    fn never() {} // off
    const TEXT: &str = "#[cfg(windows)] {";
}
#[cfg(not(test))]
fn program() {}
#[cfg_attr(windows, inline)]
fn always() { if cfg!(windows) {} }
cfg_if::cfg_if! {
    if #[cfg(windows)] { // off
        mod a; // off
    } // off
    else if #[cfg(unix)] {
        mod b;
    }
    else { // off
        mod c; // off
    } // off
}
cfg_select! {
    target_os = "wasi" => { fn a() {} } // off
    unix => {
        fn b() {}
    }
    _ => { fn c() {} } // off
}
mod inner {
    #![cfg(windows)] // off
    fn all() {} // off
}
`

func TestInactiveRust(t *testing.T) {
	builds := []configuration{
		func(option string) bool { return option == "unix" || option == `target_os="linux"` },
		func(option string) bool { return option == "unix" || option == "test" },
	}
	var got, want []int
	for _, s := range inactiveRust(conditionalRust, builds) {
		for line := s.From; line < s.To; line++ {
			got = append(got, line)
		}
	}
	for i, line := range strings.Split(conditionalRust, "\n") {
		if strings.HasSuffix(line, "// off") {
			want = append(want, i+1)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the inactive lines are %v, want %v", got, want)
	}
	for end := range conditionalRust { // Broken source is normal input.
		inactiveRust(conditionalRust[:end], builds)
		inactiveRust(conditionalRust[:end]+"}", builds)
		inactiveRust(conditionalRust[end:], builds)
	}
}
