package access

import (
	"errors"
	"hash/maphash"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/fspath"
	"squiggle/internal/redact"
	"squiggle/internal/textfile"
)

// A kind is a family of files that are secret by default.
type kind struct {
	names string // patterns for a file's name in lower case, some with the name of its folder
	why   string
	// credentials finds those in a file's text. If it is nil, the name is enough.
	credentials func(text string) []string
	// throwaway says that what tests keep of this kind is not real. An .env beside them often is.
	throwaway bool
	// small says that a large file of such a name is something else, as accounts.json may be.
	small bool
}

const holdsCredential = "it holds a credential"

// kinds has the narrower of two patterns first.
var kinds = []kind{
	{names: "*.env .env.* .dev.vars", why: ".env files are secret by default"},
	{names: "*.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore id_rsa* id_dsa* id_ecdsa* id_ed25519* *key*.pem *priv*.pem",
		why: "private keys are secret by default", throwaway: true},
	{names: ".netrc _netrc .authinfo", why: holdsCredential, credentials: matches(`(?m)^(?:[^#\n]*\s)?password\s+(\S+)`)},
	{names: ".pgpass pgpass.conf", why: holdsCredential, credentials: matches(`(?m)^[^#\n](?:[^:\n]*:){4}([^\r\n]+)`)},
	{names: ".htpasswd", why: holdsCredential, credentials: matches(`(?m)^[^#:\n]+:\W*(\S+)`)},
	{names: ".vault-token .vault_pass .vault_pass.txt .vault-password", why: holdsCredential, credentials: matches(`^(\w\S*)\s*$`)},
	{names: "*.tfstate *.tfstate*.backup", why: holdsCredential, throwaway: true, credentials: func(text string) []string {
		return append(redact.Credentials(text), sensitiveOutputs(text)...)
	}},
	{names: `.envrc .envrc.* .npmrc .yarnrc .yarnrc.yml .bunfig.toml bunfig.toml .pypirc pip.conf pip.ini .git-credentials
		.my.cnf .pg_service.conf .bundle/config .m2/settings.xml nuget.config gradle.properties gh/hosts.yml
		.docker/config.json .dockercfg .dockerconfigjson .kube/config *kubeconfig* *kubeconfig*.yaml *kubeconfig*.yml *.kubeconfig
		k3s.yaml admin.conf .aws/config .aws/credentials .s3cfg .boto rclone.conf .databrickscfg .sentryclirc .terraformrc
		*.tfvars *.tfvars.json *.pkrvars.hcl`,
		why: holdsCredential, credentials: redact.Credentials},
	{names: `credentials *credentials.json credentials.toml credentials.yml credentials.yaml credentials.tfrc.json
		secrets.json secrets.toml secrets.yml secrets.yaml client_secret*.json auth.json`,
		why: holdsCredential, credentials: redact.Credentials, throwaway: true},
	// A .pem may be a certificate. Google names a service account's key after its project, with twelve digits of its id.
	{names: "*.pem *account*.json *key*.json *cred*.json *adminsdk*.json gcp*.json gcloud*.json google*.json sa.json *[-_]sa.json *-" +
		strings.Repeat("[0-9a-f]", 12) + ".json",
		why: "it holds a private key", credentials: matches(`PRIVATE KEY-----(?:\s|\\[nr])*(\w[\w+/=-]*)`), throwaway: true, small: true},
}

var sensitiveOutputs = matches(`"value":\s*"([^"]+)",\s*"type":\s*"string",\s*"sensitive":\s*true`)

// matches finds the credentials that are the first group of a pattern.
func matches(pattern string) func(string) []string {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) (found []string) {
		for _, m := range compiled().FindAllStringSubmatch(text, -1) {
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

// backupExtensions leave a file of the kind that it was.
var backupExtensions = strings.Fields(".bak .backup .old .orig .save")

// A namePattern is one of a kind's names.
type namePattern struct {
	folder, name string
	kind         *kind
}

// Every file of a search is looked up, so the patterns are kept by their extension. Those with none that is fixed start with plain text.
var byExtension, byStart = func() (fixed map[string][]namePattern, open []namePattern) {
	fixed = map[string][]namePattern{}
	for i := range kinds {
		for pattern := range strings.FieldsSeq(kinds[i].names) {
			folder, name := path.Split(pattern)
			if ext := path.Ext(name); ext == ".*" {
				open = append(open, namePattern{folder, strings.TrimSuffix(name, "*"), &kinds[i]})
			} else {
				fixed[ext] = append(fixed[ext], namePattern{folder, name, &kinds[i]})
			}
		}
	}
	return fixed, open
}()

// kindOf gives the kind that a folded path's name belongs to, or nil.
func kindOf(rel string) *kind {
	dir, name := path.Split(rel)
	k := kindByName(dir, name)
	if k == nil || hasWord(strings.TrimPrefix(name, "application_default_"), ".-_", publicWords) || // that is gcloud's own file
		hasWord(dir, "/", publicFolders) || k.throwaway && hasWord(dir, "/", throwawayFolders) {
		return nil
	}
	return k
}

func kindByName(dir, name string) *kind {
	for _, p := range byStart {
		if strings.HasPrefix(name, p.name) {
			return p.kind
		}
	}
	for _, p := range byExtension[path.Ext(name)] {
		if ok, _ := path.Match(p.name, name); ok && strings.HasSuffix(dir, p.folder) {
			return p.kind
		}
	}
	if ext := path.Ext(name); slices.Contains(backupExtensions, ext) {
		return kindByName(dir, strings.TrimSuffix(name, ext))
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

// The bounds on a file that is read to tell whether it holds a credential. A key with its chain of certificates is small.
const (
	maxExamined = 16 << 20
	maxSmall    = 256 << 10
)

// A Text gives the bytes of one version of a file. It is called only if the file's name leaves a doubt.
type Text = func() ([]byte, error)

// holdsOnDisk is holds for the present text of a file.
func (k *kind) holdsOnDisk(file string) bool {
	limit := int64(maxExamined)
	if k.small {
		limit = maxSmall
	}
	return k.holds(func() ([]byte, error) { return fspath.ReadSmall(file, limit) })
}

// verdicts spares each search the scan of a large state file. It has a few bytes for each version that was seen.
var (
	verdicts sync.Map // bool by examined
	seed     = maphash.MakeSeed()
)

type examined struct {
	kind *kind
	text uint64
}

// holds reports whether a file of this kind is secret with a text.
func (k *kind) holds(text Text) bool {
	if k.credentials == nil {
		return true
	}
	raw, err := text()
	if err != nil { // what cannot be read cannot leak
		return errors.Is(err, fspath.ErrTooLarge) && !k.small
	}
	key := examined{k, maphash.Bytes(seed, raw)}
	secret, ok := verdicts.Load(key)
	if !ok {
		secret = len(k.credentialsIn(raw)) > 0
		verdicts.Store(key, secret)
	}
	return secret == true
}

func (k *kind) credentialsIn(raw []byte) []string {
	text, _, _ := textfile.Decode(raw) // a binary file has none
	return k.credentials(string(text))
}

// MayBeSecret reports whether a file's name lets it be secret by default, whatever it holds.
func MayBeSecret(rel string) bool { return kindOf(fold(rel)) != nil }

// SecretWith reports whether a file is secret by default with a text.
func SecretWith(rel string, text Text) bool {
	k := kindOf(fold(rel))
	return k != nil && k.holds(text)
}

// HiddenWith is Hidden for any version of a file. One that held a credential stays hidden when the file no longer does.
func (p *Policy) HiddenWith(rel string, text Text) bool {
	folded := p.folded + "/" + fold(rel)
	k := p.kindOf(folded)
	return p.hiding.matchName(folded, false) != nil || p.secret.matchName(folded, false) != nil || k != nil && k.holds(text)
}

// SecretAs reports whether a file would be secret under another name. Both paths are absolute.
func (p *Policy) SecretAs(file, name string) bool { return p.secrecy(file, fold(name), false) != "" }

// Credentials gives those that would make a file secret if it had a text. It gives none where the file's name alone decides.
func (p *Policy) Credentials(file, text string) []string {
	folded := fold(file)
	k := p.kindOf(folded)
	if k == nil || k.credentials == nil || p.secret.matchName(folded, false) != nil || p.denyRead.matchName(folded, false) != nil {
		return nil
	}
	return k.credentialsIn([]byte(text))
}
