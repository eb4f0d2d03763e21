package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"squiggle/internal/workspace/blob"
)

// runPHPStan wraps the project's settings in others, since only settings can move a cache that lies in the read-only project.
func runPHPStan(ctx context.Context, j *job) (report, error) {
	_, settings, _ := j.tool.Requires.Nearest(j.tree, path.Join(j.dir, "_"))
	own := blob.Sum([]byte(j.dir))[:16]
	text := fmt.Sprintf("includes: [%q]\nparameters:\n  tmpDir: %q\n  resultCachePath: %%tmpDir%%/resultCache.php\n",
		j.abs(settings), filepath.Join(j.cache(), own))
	if err := os.MkdirAll(j.cache(), 0o700); err != nil {
		return report{}, err
	}
	cache, err := os.OpenRoot(j.cache()) // in which the tool may have left links
	if err != nil {
		return report{}, err
	}
	if err := errors.Join(cache.WriteFile(own+".neon", []byte(text), 0o600), cache.Close()); err != nil {
		return report{}, err
	}
	return j.runOn(ctx, nil, "--configuration="+filepath.Join(j.cache(), own+".neon"))
}
