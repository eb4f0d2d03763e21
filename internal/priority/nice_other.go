//go:build !unix

package priority

func setNice(int, int) {}
