package access

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

var unstored = matcherOf(strings.Fields(`
	.env .env.* *.env .envrc .netrc
	id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore
	!*example* !*sample* !*template* !*.dist !*.pub !*.go`))

// Secret reports whether a file's name says that it may hold credentials: an .env
// file that is not an example, or a key. squiggle never stores those. It is wider
// than what a Policy refuses to read, because a wrong guess here stops nobody.
func Secret(rel string) bool { return unstored.MatchPath(path.Base(fold(rel)), false) }

var (
	keyExtensions = strings.Fields(".key .p8 .p12 .pfx .ppk .jks")
	sshKeys       = strings.Fields("id_rsa id_dsa id_ecdsa id_ed25519")
	// A name with one of these words, or a path through one of these folders, is there to be read.
	publicWords = strings.Fields(`example examples sample template tmpl tpl dist default defaults schema
		pub public pubkey publickey dummy fake go js mjs cjs ts py md`)
	publicFolders = strings.Fields("testdata fixtures __fixtures__ fixture node_modules site-packages")
	// Tests keep throwaway keys, but an .env beside them is often real.
	testFolders = strings.Fields("test tests __tests__ spec testing")
)

// maxPEMSize is above any key with its chain of certificates.
const maxPEMSize = 64 << 10

// secretByDefault reports whether a file is an .env file or a private key. It goes by
// the folded path rel, and opens the file only if it is a .pem that could be either.
func secretByDefault(file, rel string) bool {
	dir, name := path.Split(rel)
	ext := path.Ext(name)
	isEnv := ext == ".env" || strings.HasPrefix(name, ".env.")
	isKey := slices.Contains(keyExtensions, ext) ||
		ext == "" && slices.ContainsFunc(sshKeys, func(key string) bool { return strings.HasPrefix(name, key) })
	switch {
	case !isEnv && !isKey && ext != ".pem",
		hasWord(name, ".-_", publicWords),
		hasWord(dir, "/", publicFolders),
		!isEnv && hasWord(dir, "/", testFolders):
		return false
	case ext != ".pem" || strings.Contains(name, "key") || strings.Contains(name, "priv"):
		return true
	}
	text, _ := readRegular(file, maxPEMSize) // what cannot be read cannot leak
	return bytes.Contains(text, []byte("PRIVATE KEY-----"))
}

func hasWord(text, separators string, words []string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}
