package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// The made-up keys are put together here, so that no scanner takes this file for a leak.
const filler = "q7Zk2Lm9Xw4Rt6Yb1Nc8Vd3Hs5Jf0GaPe2Uo"

// In each text, the secret stands between « and ».
var secrets = []string{
	"API_TOKEN=«dummy0dummy0dummy0dummy0» ls store",
	"export DB_PASSWORD='«correct horse»' && make",
	"PGPASSWORD=«swordfish» psql -h db",
	"AWS_SECRET_ACCESS_KEY=«" + filler + "/K+x»\nAWS_REGION=eu-west-1",
	"STRIPE_KEY=«" + filler + "»",
	`{"command":"API_TOKEN=«abcdefgh» ls","description":"List"}`,
	`{"command":"export GH_TOKEN=\"«abcdefgh»\"\nls"}`,
	`{"content":"x\n«ghp_` + filler + `»\n"}`,
	`{"client_secret": "«` + filler + `»", "id": 7}`,
	`const apiKey = "«` + filler + `»";`,
	`apiKey := "«` + filler + `»"`,
	`var apiKey string = "«` + filler + `»"`,
	`api_key: str = '«` + filler + `»'`,
	`os.environ["OPENAI_API_KEY"] = "«` + filler + `»"`,
	`'password' => '«swordfish»',`,
	"db:\n  password: «hunter22»\n  port: 5432",
	"password: «swordfish»",
	"env:\r\n  POSTGRES_PASSWORD: «correct-horse» # for now\r\n  PORT: 1\r\n",
	"@@ -1,2 +1,2 @@\n users:\n-  - password: «swordfish»\n+  - password: «marlins»\n",
	"     1\tdb:\n     2\t  password: «swordfish»\n",
	"[client]\npassword = «swordfish»\n",
	"aws_secret_access_key = «" + filler + "»",
	"//registry.example/:_authToken=«" + filler + "»",
	`{"text":"A=1\nDB_PASSWORD=«swordfish»\nTOKEN=«abcdefgh»\n"}`,
	"DB_PASSWORD=«a&b;c9!x|zz»\r\nexport SECRET_KEY=«a8(x#k2$9v!m^p=3q»\n",
	"spring.datasource.password=«swordfish»",
	"Server=db;User Id=sa;Password=«swordfish»;",
	"ann:«swordfish»@tcp(db:3306)/shop",
	"CREATE USER a WITH PASSWORD '«swordfish»'; CREATE USER b IDENTIFIED BY '«swordfish»';",
	"<password>«swordfish»</password>",
	"my password is «Tr0ub4dor&3», and the API key is «" + filler + "».",
	"use the token «" + filler + "» or this api key: «" + filler + "»",
	"ENV API_TOKEN «" + filler + "»",
	"aws configure set aws_secret_access_key «" + filler + "»",
	"API_TOKEN ?= «" + filler + "»",
	"API_TOKEN_PROD=«" + filler + "»",
	`os.getenv("API_KEY", "«` + filler + `»")`,
	`process.env.API_KEY || "«` + filler + `»"`,
	`{"name": "DB_PASSWORD", "value": "«hunter22x»"}`,
	"\x1b[01;31m\x1b[KAPI_TOKEN\x1b[m\x1b[K=«" + filler + "»",
	"API_TOKEN=\x1b[31m«q7Vx\x1b[m3kLm9TzR2bWp»\x1b[0m\n",
	`"\u001b[1mDB_PASSWORD\u001b[0m=\u001b[32m«swordfish»\u001b[0m"`,
	"\x1b[32m«ghp_" + filler + "»\x1b[m",
	"env:\n- name: DB_PASSWORD\n  value: «sword&fish»\n- name: HOST\n  value: database\n- name: API_TOKEN\n  value: \"«abcdefgh»\"",
	"- name: \"DB_PASSWORD\"\r\n  value: '«sword fish»'\r\n",
	"- value: «swordfish»\n  name: DB_PASSWORD\n- value: database\n  name: HOST",
	"env: [{name: DB_PASSWORD, value: «swordfish»}]",
	"   - name: DB_PASSWORD\n-    value: «swordfish»\n+    value: «catfish»\n",
	"k8s/a.yaml:7:  - name: DB_PASSWORD\nk8s/a.yaml-8-    value: «swordfish»",
	"     7\t- name: DB_PASSWORD\n     8\t  value: «swordfish»",
	"{\n  \"name\": \"DB_PASSWORD\",\n  \"value\": \"«swordfish»\"\n}",
	`{"value":"«swordfish»","name":"DB_PASSWORD"},{"name":"HOST","value":"database"}`,
	`"{\"name\":\"DB_PASSWORD\",\"value\":\"«swordfish»\"}"`,
	`"- name: DB_PASSWORD\n  value: «swordfish»\n"`,
	`<add key="ClearTextPassword" value="«swordfish»" />`,
	"https://example.com/maps?key=«" + filler + "»&zoom=2",
	"login --password «swordfish» --user ann",
	"deploy --api-key=«abcdefgh» prod",
	"psql postgres://ann:«p@ss»@db:5432/shop",
	"git clone https://«" + filler + "»@example.com/a.git",
	"curl 'https://example.com/?access_token=«" + filler + "»&page=2'",
	`curl -H "Authorization: Bearer «abcdefgh»" example.com`,
	`curl -H 'authorization: Basic «YW5uOnNlY3JldA==»' example.com`,
	`curl -H "X-Api-Key: «` + filler + `»" example.com`,
	`curl -H 'Cookie: «sid=abc; theme=dark»' example.com`,
	"curl -s -u ann:«swordfish» example.com",
	"mysql -u root -p«swordfish» shop",
	"docker login -u ann -p «swordfish» example.com",
	"use «sk-ant-" + "api03-" + filler + "» for this, and «AKIA" + "0123456789ABCDEF».",
	"«eyJ" + filler + ".eyJ" + filler + "." + filler + "»",
	"-----BEGIN RSA PRIVATE" + " KEY-----\n«" + filler + "»\n«" + filler + "»\n«ab==»\n-----END RSA PRIVATE KEY-----\nnext",
	`"-----BEGIN PRIVATE` + ` KEY-----\n«` + filler + `»\n«` + filler + `»`,
	"[900 bytes left out]\n«" + filler + "»\n«ab==»\n-----END PRIVATE KEY-----\n",
	"+-----BEGIN PRIVATE" + " KEY-----\n+«" + filler + "»\n+-----END PRIVATE KEY-----\n",
}

func TestSecretsAreTakenOut(t *testing.T) {
	for _, marked := range secrets {
		want := ""
		for part := range strings.SplitSeq(marked, "»") {
			before, _, ok := strings.Cut(part, "«")
			if want += before; ok {
				want += Mark
			}
		}
		if got := Text(strings.NewReplacer("«", "", "»", "").Replace(marked)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := Text(want); again != want {
			t.Errorf("a second pass makes %s of %s", again, want)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for text := range strings.Lines(`git show 09fd194c2b7e5a1d3f6c4b8a9e0d7c6b5a4f3e2d
golang.org/x/mod v0.44.0 h1:Zk2Lm9Xw4Rt6Yb1Nc8Vd3Hs5Jf0GaPe2Uoq7Zk2Lm9X=
internal/auth/token.go:12:6: undefined: token
token := lexer.Next()
token = tokens[i+1]
if token == "identifier" || password != "" {
Token: token.IDENT, Password: cfg.Password2, Secret: base64Secret,
password = os.environ["DB_PASSWORD"]
connect(password=password, token=self.token)
def login(password: str, token: Optional[str] = None):
"password": "Enter your password"
const passwordField = "password"
MAX_TOKENS=4096 TOKEN_FILE=/run/token PWD=/home/ann OLDPWD=/tmp
API_TOKEN=$TOKEN GH_TOKEN="${GH_TOKEN}" NPM_TOKEN=$(cat file) make
token: ${{ secrets.GITHUB_TOKEN }}
id-token: write
const CACHE_KEY = "user_profile_cache_v2", HEX_PAT = "[0-9A-Fa-f]{1,4}"
signingKey = rsa2048v2Key
CACHE_KEY=users SORT_KEY="created_at"
docker login --password-stdin --token --verbose
fmt.Sprintf("postgres://%s:%s@%s", user, password, host)
http://localhost:8080/users/@ann ssh://git@example.com:22/a.git
--- PASS: TestLookup2 (0.00s)
task-management-and-other-long-names sk-learn-is-a-library-for-python
Authorization: Bearer $TOKEN, or bearer authentication
const header = "-----BEGIN PRIVATE KEY-----"; return parse(header)
use proc_macro2::Token::Ident2;
the password is base64-encoded, and the token is sha256 of it
revert the token
09fd194c2b7e5a1d3f6c4b8a9e0d7c6b5a4f3e2d
"revert the token\n09fd194c2b7e5a1d3f6c4b8a9e0d7c6b5a4f3e2d"
cache key 09fd194c2b7e5a1d3f6c4b8a9e0d7c6b5a4f3e2d SECRET_ID=09fd194c2b7e5a1d3f6c4b8a9e0d7c6b5a4f3e2d
check(password, argon2Params) || field("password", "users2.html")
PASSWORD=read_password()
password=args.pw
a=1;password=newPassword;
mkdir -p build && mysql -p shop
`) {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestCodeThatLooksLikeASettingIsKept(t *testing.T) {
	for _, text := range []string{
		"interface User {\n  name: string\n  password: string\n  oldPassword: unknown\n  age: number\n}",
		"class User:\n    password: str\n    db_password: SecretStr\n    old_password: bytearray\n",
		"login({\n  user,\n  password: entered\n})",
		"@@ -8,3 +8,3 @@\n   user,\n-  password: entered\n+  password: trimmed\n })",
		"  password: entered,\n",
		"  password: hashed\n",
		"def f(entered):\n    password = entered\n",
		"self.password = entered\n",
		"password := entered\n",
		"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-secret\n      key: password\n- value: database\n  name: HOST\n",
		"- name: HOST\n  value: database\n- name: DB_PASSWORD\n  value: $(FROM_VAULT)\n- name: API_TOKEN\n  value: {{ .Values.token }}\n",
		`fields = [{ name: "password", value: entered }]`,
		"error: wrong password: denied\n",
		"password: should have a digit\n",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, text := range secrets {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Text(text)
		if strings.Count(got, "\n") != strings.Count(text, "\n") || got != text && !strings.Contains(got, Mark) {
			t.Errorf("%q became %q", text, got)
		}
		// A host's output is JSON, and has to stay so.
		if quoted, _ := json.Marshal(text); !json.Valid([]byte(Text(string(quoted)))) {
			t.Errorf("%s became %s", quoted, Text(string(quoted)))
		}
	})
}
