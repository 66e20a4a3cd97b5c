package httpsched

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
)

// formatVersion is the version of the files that this release writes. Every
// later release must read them: testdata/v1 holds it to that. The JSON names in
// schedule, timing, request, run and response are part of the format.
const formatVersion = 1

// An envelope is a schedule's file. The checksum covers the bytes of Schedule,
// and catches the damage that would leave valid JSON.
type envelope struct {
	Version  int             `json:"version"`
	CRC32    uint32          `json:"crc32"`
	Schedule json.RawMessage `json:"schedule"`
}

func encodeFile(c *schedule) ([]byte, error) {
	content, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"version":%d,"crc32":%d,"schedule":%s}`+"\n", formatVersion, crc32.ChecksumIEEE(content), content), nil
}

// decodeFile reads the file of the schedule id.
func decodeFile(id string, data []byte) (schedule, error) {
	var file envelope
	err := json.Unmarshal(data, &file) // sets Version even if other members have changed type
	if file.Version > formatVersion {
		return schedule{}, fmt.Errorf("format version %d is newer than this release, which reads version %d", file.Version, formatVersion)
	}
	if err == nil && file.Version < 1 {
		err = errors.New("no format version")
	}
	if err == nil && file.CRC32 != crc32.ChecksumIEEE(file.Schedule) {
		err = errors.New("the checksum does not match")
	}
	if err != nil {
		return schedule{}, fmt.Errorf("damaged: %w; restore the file, or move it away to go on without that schedule", err)
	}

	var c schedule
	if err := json.Unmarshal(file.Schedule, &c); err != nil {
		return schedule{}, err // intact, but in a zone that this machine lacks, say
	}
	if c.ID != id {
		return schedule{}, fmt.Errorf("it holds the schedule %s, and must be named after it", quote(c.ID))
	}
	return c, cmp.Or(c.validate(), c.Request.validate())
}
