package store

import (
	"bytes"
	"fmt"
	"hash/crc32"
)

// version is that of the files which this release writes.
const version = 1

// A file is one JSON object with a fixed head, so that the schedule in it need
// be parsed only once. The checksum catches damage that leaves valid JSON.
const fileHead = `{"version":%d,"crc32":%d,"schedule":`

func seal(content []byte) []byte {
	return fmt.Appendf(nil, fileHead+"%s}\n", version, crc32.ChecksumIEEE(content), content)
}

// unseal returns the content of a file.
func unseal(data []byte) ([]byte, error) {
	var found, sum uint32
	rest := bytes.NewBuffer(data)
	_, _ = fmt.Fscanf(rest, fileHead, &found, &sum) // what it does not reach stays 0
	content := bytes.TrimSuffix(bytes.TrimSpace(rest.Bytes()), []byte("}"))
	switch {
	case found == 0:
		return nil, damaged("it does not begin with a format version")
	case found > version:
		return nil, fmt.Errorf("format version %d is newer than this release, which reads version %d", found, version)
	case sum != crc32.ChecksumIEEE(content):
		return nil, damaged("the checksum does not match")
	}
	return content, nil
}

func damaged(why string) error {
	return fmt.Errorf("damaged: %s; restore the file, or move it away to go on without that schedule", why)
}
