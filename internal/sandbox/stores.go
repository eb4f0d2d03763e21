package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/lang"
)

// The places where users keep credentials. They need not exist.
var (
	inHome = []string{
		".ssh .gnupg .password-store .pki .netrc .authinfo .git-credentials .git-credential-cache .vault-token .env .envrc .secrets",
		// Clouds and databases.
		".aws .azure .kube .docker .oci .boto .s3cfg .gsutil .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json",
		".fly/config.yml .wrangler .databrickscfg .sentryclirc .kaggle .pgpass .pg_service.conf .my.cnf .mylogin.cnf",
		// Package registries.
		".npmrc .yarnrc .yarnrc.yml .bunfig.toml .pypirc .gem/credentials .bundle/config .composer/auth.json .nuget/NuGet",
		".m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .cargo/credentials .cargo/credentials.toml",
		".huggingface .cache/huggingface/token .cache/huggingface/stored_tokens .local/share/uv/credentials",
		strings.Join(host.Gather(func(h *host.Host) lang.List { return h.Protected.InHome }), " "),
		// Shells, in which keys are exported and typed.
		".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .bash_history .zsh_history .local/share/fish",
		".python_history .node_repl_history .psql_history .mysql_history",
		// Key rings, browsers and mail.
		".local/share/keyrings .local/share/kwalletd .mozilla .thunderbird .librewolf .var/app snap/firefox snap/chromium",
		"Library/Keychains Library/Cookies Library/Safari Library/Mail",
	}
	inConfig = []string{
		"gh hub glab-cli git/credentials gcloud doctl hcloud helm rclone sops op 1Password Bitwarden containers/auth.json configstore",
		"pypoetry/auth.toml composer/auth.json pnpm/rc netlify stripe .wrangler fish Slack Signal discord",
		"google-chrome google-chrome-beta chromium BraveSoftware microsoft-edge vivaldi opera mozilla Google/Chrome Chromium Firefox Arc",
		strings.Join(host.Gather(func(h *host.Host) lang.List { return h.Protected.InConfig }), " "),
	}
	// storeVariables move some of those.
	storeVariables = append(strings.Fields(`GNUPGHOME GH_CONFIG_DIR CLOUDSDK_CONFIG DOCKER_CONFIG KUBECONFIG
		AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AZURE_CONFIG_DIR GOOGLE_APPLICATION_CREDENTIALS NETRC PGPASSFILE`),
		host.Gather(func(h *host.Host) lang.List { return h.Protected.Variables })...)
)

// stores lists, with links resolved, the user's credential stores, and squiggle's state, which has texts of other projects.
func (u user) stores() (paths []string) {
	add := func(dir string, names ...string) {
		if !filepath.IsAbs(dir) {
			return
		}
		dir = fspath.Real(dir)
		for name := range strings.FieldsSeq(strings.Join(names, " ")) {
			paths = append(paths, resolve(dir, name))
		}
	}
	own, _ := os.UserHomeDir()
	for _, home := range slices.Compact([]string{u.home(), own}) {
		add(home, inHome...)
		add(filepath.Join(home, ".config"), inConfig...)
	}
	if _, config := u.folders(); config != u.home(".config") {
		add(config, inConfig...)
	}
	add(u.getenv("CARGO_HOME"), "credentials credentials.toml")
	add("/run", "secrets")
	for _, name := range storeVariables {
		for _, path := range filepath.SplitList(os.Getenv(name)) {
			if filepath.IsAbs(path) && path != os.DevNull {
				paths = append(paths, fspath.Real(path))
			}
		}
	}
	return slices.Compact(append(paths, fspath.Real(fspath.State()), fspath.Real(fspath.Caches())))
}

// resolve is fspath.Real for a name in a folder that is resolved already. Most stores are missing, which one call shows.
func resolve(dir, name string) string {
	first, _, _ := strings.Cut(name, "/")
	if _, err := os.Lstat(filepath.Join(dir, first)); err != nil {
		return filepath.Join(dir, name)
	}
	return fspath.Real(filepath.Join(dir, name))
}

// linkedFiles gives the files that links in some folders lead to, as where a manager of dotfiles keeps ~/.ssh.
func linkedFiles(folders []string) (files []string) {
	for _, dir := range folders {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if link := filepath.Join(dir, entry.Name()); entry.Type() == os.ModeSymlink && fspath.IsFile(link) {
				files = append(files, fspath.Real(link))
			}
		}
	}
	return files
}
