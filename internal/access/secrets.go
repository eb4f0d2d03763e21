package access

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/redact"
)

// A kind is a family of files that are secret by default.
type kind struct {
	names string // patterns for a file's name in lower case, some with the name of its folder
	why   string
	// credentials finds those in a file's text. If it is nil, the name is enough.
	credentials func(text string) []string
	// throwaway says that what tests keep of this kind is not real. An .env beside them often is.
	throwaway bool
}

const holdsCredential = "it holds a credential"

// kinds is searched in order.
var kinds = []kind{
	{names: "*.env .env.* .dev.vars", why: ".env files are secret by default"},
	{names: "*.key *.p8 *.p12 *.pfx *.ppk *.jks id_rsa* id_dsa* id_ecdsa* id_ed25519* *key*.pem *priv*.pem",
		why: "private keys are secret by default", throwaway: true},
	{names: ".netrc _netrc .authinfo", why: holdsCredential, credentials: matches(`(?m)^(?:[^#\n]*\s)?password\s+(\S+)`)},
	{names: ".pgpass pgpass.conf", why: holdsCredential, credentials: matches(`(?m)^[^#\n](?:[^:\n]*:){4}([^\r\n]+)`)},
	{names: ".htpasswd", why: holdsCredential, credentials: matches(`(?m)^[^#:\n]+:\W*(\S+)`)},
	{names: ".vault-token .vault_pass .vault_pass.txt .vault-password", why: holdsCredential, credentials: matches(`^(\w\S*)\s*$`)},
	{names: "*.tfstate *.tfstate.backup *.tfstate.*.backup", why: holdsCredential, throwaway: true, credentials: func(text string) []string {
		return append(redact.Credentials(text), sensitiveOutputs(text)...)
	}},
	{names: `.envrc .envrc.* .npmrc .yarnrc .yarnrc.yml .bunfig.toml bunfig.toml .pypirc pip.conf pip.ini .git-credentials
		.my.cnf .pg_service.conf .bundle/config .m2/settings.xml nuget.config gradle.properties gh/hosts.yml
		.docker/config.json .dockercfg .dockerconfigjson .kube/config kubeconfig kubeconfig.* kubeconfig-* *.kubeconfig
		.aws/config .s3cfg .boto rclone.conf .databrickscfg .sentryclirc .terraformrc *.tfvars *.tfvars.json *.pkrvars.hcl`,
		why: holdsCredential, credentials: redact.Credentials},
	{names: `credentials *credentials.json credentials.toml credentials.yml credentials.yaml credentials.tfrc.json
		secrets.json secrets.toml secrets.yml secrets.yaml client_secret*.json auth.json`,
		why: holdsCredential, credentials: redact.Credentials, throwaway: true},
	// A .pem may be a certificate. Google names a service account's key after its project, with twelve digits of its id.
	{names: "*.pem *account*.json *key*.json *cred*.json *adminsdk*.json gcp*.json gcloud*.json google*.json sa.json *[-_]sa.json *-" +
		strings.Repeat("[0-9a-f]", 12) + ".json",
		why: "it holds a private key", credentials: matches(`PRIVATE KEY-----(?:\s|\\[nr])*([\w+/=-]+)`), throwaway: true},
}

var sensitiveOutputs = matches(`"value":\s*"([^"]+)",\s*"type":\s*"string",\s*"sensitive":\s*true`)

// matches finds the credentials that are the first group of a pattern.
func matches(pattern string) func(string) []string {
	return func(text string) (found []string) {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, m[1])
		}
		return slices.DeleteFunc(found, redact.IsPlaceholder)
	}
}

var (
	// A name with one of these words, or a path through one of these folders, is there to be read.
	publicWords = strings.Fields(`example examples sample template tmpl tpl dist default defaults schema
		pub public pubkey publickey dummy fake go js mjs cjs ts py md`)
	publicFolders = strings.Fields("testdata fixtures __fixtures__ fixture node_modules site-packages")
	// What looks like a credential here is a test's, or the word for one in another language.
	throwawayFolders = strings.Fields("test tests __tests__ spec testing locales locale i18n lang translations messages")
)

// A namePattern is one of a kind's names.
type namePattern struct {
	folder, name string
	needle       string // is in every name that matches, and is far quicker to look for
	kind         *kind
}

var namePatterns = func() (patterns []namePattern) {
	for i := range kinds {
		for pattern := range strings.FieldsSeq(kinds[i].names) {
			folder, name := path.Split(pattern)
			patterns = append(patterns, namePattern{folder, name, needleOf(name), &kinds[i]})
		}
	}
	return patterns
}()

// kindOf gives the kind that a folded path's name belongs to, or nil.
func kindOf(rel string) *kind {
	dir, name := path.Split(rel)
	for i := range namePatterns {
		p := &namePatterns[i]
		if !strings.Contains(name, p.needle) || !strings.HasSuffix(dir, p.folder) {
			continue
		}
		// id_rsa_test.rb is no key.
		if ok, _ := path.Match(p.name, name); !ok || strings.HasPrefix(p.name, "id_") && path.Ext(name) != "" {
			continue
		}
		if hasWord(name, ".-_", publicWords) && !strings.HasSuffix(name, "_default_credentials.json") ||
			hasWord(dir, "/", publicFolders) || p.kind.throwaway && hasWord(dir, "/", throwawayFolders) {
			return nil
		}
		return p.kind
	}
	return nil
}

func hasWord(text, separators string, words []string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

// maxExamined bounds what is read of a file to tell whether it holds a credential.
const maxExamined = 16 << 20

// holds reports whether a file of this kind is secret as it is on disk.
func (k *kind) holds(file string) bool {
	if k.credentials == nil {
		return true
	}
	text, _ := readRegular(file, maxExamined) // what cannot be read cannot leak
	return len(k.credentials(string(text))) > 0
}

var unstored = matcherOf(strings.Fields(`
	.env .env.* *.env .envrc .netrc
	id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore
	!*example* !*sample* !*template* !*.dist !*.pub !*.go`))

// Secret reports whether a file's name says that it may hold credentials: an .env
// file that is not an example, or a key. squiggle never stores those. It is wider
// than what a Policy refuses to read, because a wrong guess here stops nobody.
func Secret(rel string) bool { return unstored.MatchPath(path.Base(fold(rel)), false) }
