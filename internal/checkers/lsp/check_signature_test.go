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
	s.editPrice("price() { return 1 => price() { return 2", "")
	s.editPrice("price() { return 2 => price() { return 3", "")
	s.wantOnlyPriceChecked()
	s.editPrice("return 3 => return '3'", "cart.ts:2\n")
	s.editPrice("return '3' => return 3", "fixed cart.ts\n")
	s.editPrice("size = 1 => size = '1'", "cart.ts:3\n")
	s.editPrice("size = '1' => size = 1", "fixed cart.ts\n")
	s.editPrice("sum() { return 1 => sum() { return '1'", "cart.ts:4\n")
}

func TestAnUnchangedInferredTypeSparesItsUsersFromLint(t *testing.T) {
	t.Parallel()
	r := row{language: "eslint", tools: []string{"node"}, packages: []string{"typescript", "eslint", "typescript-eslint"}}
	s := r.open(t, txtar.Parse([]byte(`
-- tsconfig.json --
{"compilerOptions": {"strict": true, "types": [], "lib": ["es2022"]}}
-- eslint.config.mjs --
import ts from "typescript-eslint";
export default [{ ...ts.configs.base, files: ["*.ts"], rules: { "@typescript-eslint/no-floating-promises": "error" },
  languageOptions: { parser: ts.parser, parserOptions: { projectService: true } } }];
-- price.ts --
export function price() { return 1; }
-- cart.ts --
import { price } from "./price";
price();
`)).Files)
	s.editPrice("1 => 2", "")
	s.editPrice("2 => 3", "")
	s.wantOnlyPriceChecked()
	s.editPrice("3 => Promise.resolve(3)", "cart.ts:2\n")
}

func (s *session) editPrice(change, want string) {
	s.t.Helper()
	s.apply(txtar.File{Name: "edit price.ts", Data: []byte(change + "\n")})
	s.want(change, want)
}

func (s *session) wantOnlyPriceChecked() {
	s.t.Helper()
	var files []string
	for q := range s.checker.(*checker).memos[0].verdicts {
		files = append(files, q.file)
	}
	if !slices.Equal(files, []string{"price.ts"}) {
		s.t.Errorf("the step checked %q", files)
	}
}
