package store

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
)

// version is that of the files which this release writes. Every later release
// must read them. Version 1 had no journal, and version 2 had one of another form.
const version = 3

// A file is one JSON object with a fixed head, so that the schedule in it need
// be parsed only once. The checksum catches damage that leaves valid JSON.
const fileHead = `{"version":%d,"crc32":%d,"schedule":`

func seal(content []byte) []byte {
	return fmt.Appendf(nil, fileHead+"%s}\n", version, crc32.ChecksumIEEE(content), content)
}

// readSealed returns the content of a schedule's file, and its version.
func readSealed(path string) (content []byte, found uint32, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, err
	}
	var sum uint32
	rest := bytes.NewBuffer(data)
	_, _ = fmt.Fscanf(rest, fileHead, &found, &sum) // what it does not reach stays 0
	content = bytes.TrimSuffix(bytes.TrimSpace(rest.Bytes()), []byte("}"))
	const advice = "restore the file, or move it away to go on without that schedule"
	switch {
	case found == 0:
		err = errors.New("damaged: it does not begin with a format version; " + advice)
	case found > version:
		err = fmt.Errorf("format version %d is newer than this release, which reads up to version %d", found, version)
	case sum != crc32.ChecksumIEEE(content):
		err = errors.New("damaged: the checksum does not match; " + advice)
	}
	return content, found, err
}
