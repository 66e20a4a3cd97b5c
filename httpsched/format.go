package httpsched

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"strconv"
)

// formatVersion is the version of the files that this release writes. Every
// later release must read them: testdata/v1 holds it to that. The JSON names in
// schedule, timing, request, run and response are part of the format.
const formatVersion = 1

// A file is one JSON object with a fixed beginning, so that the schedule in it
// need be parsed only once. The checksum catches damage that leaves valid JSON.
const fileLayout = `{"version":%d,"crc32":%d,"schedule":%s}` + "\n"

// fileStart matches the version in a file of any format, and the rest in this one.
var fileStart = regexp.MustCompile(`^\{"version":([1-9]\d{0,8})(?:,"crc32":(\d+),"schedule":)?`)

func encodeFile(c *schedule) ([]byte, error) {
	content, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, fileLayout, formatVersion, crc32.ChecksumIEEE(content), content), nil
}

// decodeFile reads the file of the schedule id.
func decodeFile(id string, data []byte) (schedule, error) {
	m := fileStart.FindSubmatch(data)
	if m == nil {
		return schedule{}, damaged("it does not begin with a format version")
	}
	if version, _ := strconv.Atoi(string(m[1])); version > formatVersion {
		return schedule{}, fmt.Errorf("format version %d is newer than this release, which reads version %d", version, formatVersion)
	}
	content := bytes.TrimSuffix(bytes.TrimSpace(data[len(m[0]):]), []byte("}"))
	if string(m[2]) != strconv.FormatUint(uint64(crc32.ChecksumIEEE(content)), 10) {
		return schedule{}, damaged("the checksum does not match")
	}

	var c schedule
	if err := json.Unmarshal(content, &c); err != nil {
		return schedule{}, err // intact, but in a zone that this machine lacks, say
	}
	if c.ID != id {
		return schedule{}, fmt.Errorf("it holds the schedule %s, and must be named after it", quote(c.ID))
	}
	return c, cmp.Or(c.validate(), c.Request.validate())
}

func damaged(why string) error {
	return fmt.Errorf("damaged: %s; restore the file, or move it away to go on without that schedule", why)
}
