package lsp

import (
	"slices"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestAnUnchangedInferredTypeSparesItsUsers(t *testing.T) {
	t.Parallel()
	s := rows[slices.IndexFunc(rows, func(r row) bool { return r.name == "typescript5" })].open(t, txtar.Parse([]byte(`
-- tsconfig.json --
{"compilerOptions": {"strict": true, "noEmit": true}}
-- price.ts --
export function price() { return 1; }
export function local() { class Inner { size = 1; } return new Inner(); }
export class Till { private sum() { return 1; } }
-- cart.ts --
import { price, local, Till } from "./price";
export const a: number = price();
export const b: number = local().size;
export const c: number = new Till()["sum"]();
`)).Files)
	asked := func(file string) bool {
		for q := range s.checker.(*checker).memos[0].verdicts {
			if q.file == file {
				return true
			}
		}
		return false
	}
	edit := func(change, want string) {
		t.Helper()
		s.apply(txtar.File{Name: "edit price.ts", Data: []byte(change + "\n")})
		s.want(change, want)
	}
	edit("price() { return 1 => price() { return 2", "")
	edit("price() { return 2 => price() { return 3", "")
	if !asked("price.ts") || asked("cart.ts") {
		t.Errorf("price.ts was checked: %v; cart.ts: %v", asked("price.ts"), asked("cart.ts"))
	}
	edit("return 3 => return '3'", "cart.ts:2\n")
	edit("return '3' => return 3", "fixed cart.ts\n")
	edit("size = 1 => size = '1'", "cart.ts:3\n")
	edit("size = '1' => size = 1", "fixed cart.ts\n")
	edit("sum() { return 1 => sum() { return '1'", "cart.ts:4\n")
}
