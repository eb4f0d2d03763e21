package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"time"
)

// stamp is every entry's time, so that the clock does not reach the bytes.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// tarOf stores the copies of a program as hard links.
func tarOf(top string, files []entry) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	w := tar.NewWriter(compressor)
	for _, f := range files {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: top + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)),
			ModTime: stamp}
		if f.linkTo != "" {
			header.Typeflag, header.Linkname, header.Size, f.data = tar.TypeLink, top+"/"+f.linkTo, 0, nil
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressor.Close())
	return out.Bytes(), err
}

func zipOf(top string, files []entry) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: top + "/" + f.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode)
		file, err := w.CreateHeader(header)
		if err == nil {
			_, err = file.Write(f.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
