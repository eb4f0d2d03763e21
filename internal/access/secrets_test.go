package access_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/access"
)

func TestNamesThatAreSecret(t *testing.T) {
	w := newWorld(t, nil)
	w.expect("", ".env s/.env.local prod.env .ENV keys/id_ed25519 tls/server.key examples/.env test/.env .dev.vars")
	w.expect("rw", ".env.example .env.sample example.env id_rsa.pub id_rsa_test.rb env.go key.go .env/lib/a.py test/a.key")
}

func TestFilesThatAreSecretOnlyWithACredential(t *testing.T) {
	const key = "-----BEGIN PRIVATE" + ` KEY-----\ndummy\n`
	for _, c := range []struct{ name, secret, ordinary string }{
		{".envrc", "use flake\nexport DB_PASS=dummy\n", "use flake\nexport API_TOKEN=$(pass show api)\nexport AWS_PROFILE=dev\ndotenv\n"},
		{".envrc", "export STRIPE_KEY=dummyValue1234 # mine\n", "export GOOGLE_APPLICATION_CREDENTIALS=keys/sa.json\n# token: ask the team\n"},
		{".envrc", "export DATABASE_URL=postgres://ann:dummy@db/shop\n", "export DATABASE_URL=postgres://db/shop\nexport API_TOKEN=op://team/api/token\n"},
		{".netrc", "machine example.com password dummy\n", "machine example.com login ann\n"},
		{"_netrc", "machine example.com\n  login ann\n  password dummy\n", "# password goes here\n"},
		{".npmrc", "//example.com:4873/:_authToken=dummyValue\n", "//example.com/:_authToken=${NPM_TOKEN}\nalways-auth=true\n"},
		{".npmrc", "_auth = ZHVtbXk6ZHVtbXk=\n", "engine-strict=true\n//example.com/:_authToken=<your token>\n"},
		{".yarnrc", `"//example.com/:_authToken" "dummyValue"` + "\n", `registry "https://example.com"` + "\n"},
		{".yarnrc.yml", "npmAuthToken: dummyValue\n", "npmAuthToken: \"${NPM_TOKEN:-}\"\nnpmAlwaysAuth: true\n"},
		{".pgpass", "*:5432:shop:ann:dummy\n", "# hostname:port:database:username:password\n"},
		{".pypirc", "[pypi]\nusername = __token__\npassword = dummy\n", "[pypi]\nusername = __token__\n"},
		{".git-credentials", "https://ann:dummy@example.com\n", ""},
		{".my.cnf", "[client]\npassword=dummy\n", "[client]\nuser=ann\npassword=\n"},
		{".docker/config.json", `{"auths":{"example.com":{"auth":"ZHVtbXk6ZHVtbXk="}}}`, `{"auths":{"example.com":{}},"credsStore":"desktop"}`},
		{".aws/credentials", "[default]\naws_secret_access_key = dummyValue\n", "[default]\ncredential_process = helper\n"},
		{".kube/config", "users:\n- user:\n    token: dummyValue\n", "users:\n- user:\n    exec:\n      command: helper\n"},
		{"kubeconfig.yaml", "client-key-data: ZHVtbXk=\n", "certificate-authority-data: ZHVtbXk=\n"},
		{"prod.auto.tfvars", "db_password = \"dummy\"\n", "region = \"north\"\nssh_key = \"deploy\"\ncreate_secret = true\npassword_length = 16\n"},
		{"terraform.tfstate", `{"outputs":{"db":{"value":"dummy","type":"string","sensitive":true}}}`, `{"version":4,"password":null}`},
		{"terraform.tfstate.backup", `{"attributes":{"master_password":"dummy"}}`, "{}"},
		{"service-account.json", `{"private_key":"` + key + `"}`, `{"private_key":""}`},
		{"shop-0123456789ab.json", `{"private_key":"` + key + `"}`, `{"password":"Passwort"}`},
		{"application_default_credentials.json", `{"refresh_token":"dummyValue"}`, `{"type":"external_account"}`},
		{"tls.pem", strings.ReplaceAll(key, `\n`, "\n"), "-----BEGIN CERTIFICATE-----\ndummy\n"},
		{"secrets.yaml", "db_password: dummy\n", "db_password: ENC[AES256_GCM,data:dummy]\ntoken: {{ .Values.token }}\n"},
		{"NuGet.Config", `<add key="ClearTextPassword" value="dummy" />`, `<add key="ClearTextPassword" value="%FEED_TOKEN%" />`},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, nil)
			for _, saved := range []func(string) string{
				func(text string) string { return text },
				func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			} {
				w.write(files{c.name: saved(c.secret)})
				w.expect("", c.name)
				w.write(files{c.name: saved(c.ordinary)})
				w.expect("rw", c.name)
			}
			if !access.Load(w.Scope).HiddenWith(c.name, func() ([]byte, error) { return []byte(c.secret), nil }) {
				t.Error("the earlier version is not hidden")
			}
		})
	}
}

func TestWhatOnlyLooksLikeACredentialFileIsOrdinary(t *testing.T) {
	const text = `{"password": "Passwort"}`
	w := newWorld(t, files{"locales/de/auth.json": text, "config.json": text, "a.tfvars.example": text, "testdata/.npmrc": text, "mine/.npmrc": text})
	w.write(files{"accounts.json": strings.Repeat(" ", 17<<20)})
	w.Secret = []string{"!mine/.npmrc"}
	w.expect("rw", "accounts.json locales/de/auth.json config.json a.tfvars.example testdata/.npmrc mine/.npmrc")
}

func TestSecretFilesFollowsTheDisk(t *testing.T) {
	w := newWorld(t, files{".gitignore": "a/\n", ".env": "", "a/b/c/prod.yml": "", "a/.npmrc": "", ".venv/x/.env": "", ".env.example": ""})
	w.Secret = []string{"**/prod.yml"}
	old := time.Now().Add(-time.Hour) // so that the listings are kept
	for _, dir := range []string{".", "a", "a/b", "a/b/c"} {
		if err := os.Chtimes(w.abs(dir), old, old); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(names ...string) {
		t.Helper()
		for i := range names {
			names[i] = w.abs(names[i])
		}
		if got, err := access.Load(w.Scope).SecretFiles(t.Context()); err != nil || !slices.Equal(got, names) {
			t.Errorf("got %q, %v; want %q", got, err, names)
		}
	}
	expect(".env", "a/b/c/prod.yml")
	w.write(files{"a/.npmrc": "_authToken=dummyValue\n", "a/b/new.env": ""})
	expect(".env", "a/.npmrc", "a/b/new.env", "a/b/c/prod.yml")
}
