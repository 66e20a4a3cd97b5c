package cronexpr_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// The text form and the H hash are stored formats. Rows may be added to this
// table, but the fire times of a row's stored text must never change.
func TestStoredText(t *testing.T) {
	from := instant(t, "2027-11-07T00:00:00-04:00").In(zoneNamed(t, "America/New_York"))
	tabletest.Check(t, "testdata/stored.tsv", 3, func(row []string) []string {
		e, err := cronexpr.Parser{Dialect: tabletest.Parser(t, row[0]).Dialect, HashKey: row[1]}.Parse(row[2])
		if err != nil {
			t.Fatal(err)
		}
		var fires []string
		for _, fire := range take(cronexpr.MustParse(row[3]).After(from), 4) {
			fires = append(fires, stamp(fire))
		}
		return []string{e.String(), strings.Join(fires, ",")}
	})
}

func TestJSON(t *testing.T) {
	type config struct {
		Set, Unset cronexpr.Expression
		Omitted    cronexpr.Expression `json:",omitzero"`
		Pointer    *cronexpr.Expression
		Dialect    cronexpr.Dialect
	}
	const text = `{"Set":"CRON_TZ=Europe/Paris 0 15 10 ? * FRIL","Unset":"","Pointer":null,"Dialect":"eventbridge"}`
	var c config
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(c); err != nil || string(got) != text {
		t.Errorf("got %s, %v", got, err)
	}
	if before := c.Set; json.Unmarshal([]byte(`{"Set":"0 24 * * *"}`), &c) == nil || c.Set != before {
		t.Errorf("bad text was accepted, or changed the expression to %q", c.Set)
	}
}

func TestFlag(t *testing.T) {
	var e cronexpr.Expression
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.TextVar(&e, "when", cronexpr.MustParse("@daily"), "")
	if e.String() != "0 0 * * *" {
		t.Errorf("the default is %q", e)
	}
	if err := flags.Parse([]string{"-when", "0 9 * * 1-5"}); err != nil || e.String() != "0 9 * * MON-FRI" {
		t.Errorf("got %q, %v", e, err)
	}
}

func TestDatabaseColumn(t *testing.T) {
	for _, want := range []cronexpr.Expression{{}, cronexpr.MustParse("TZ=UTC 0 9 * * MON")} {
		column, err := driver.DefaultParameterConverter.ConvertValue(want)
		if err != nil || (column == nil) != want.IsZero() {
			t.Fatalf("%q is stored as %v, %v", want, column, err)
		}
		got := cronexpr.MustParse("@daily")
		if err := sql.Scanner(&got).Scan(column); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	var e cronexpr.Expression
	if err := e.Scan([]byte("@hourly")); err != nil || e.String() != "0 * * * *" || e.Scan(int64(5)) == nil {
		t.Errorf("got %q, %v, or a number was accepted", e, err)
	}
}

func TestZoneThatCannotBeReloaded(t *testing.T) {
	for _, loc := range []*time.Location{
		time.FixedZone("", 3600), time.FixedZone("Office", 3600), time.FixedZone("CET", 3600),
		time.FixedZone("UTC", 3600), time.FixedZone("Local", 3600),
	} {
		e := cronexpr.MustParse("@daily").In(loc)
		_, marshalErr := e.MarshalText()
		_, valueErr := e.Value()
		if _, err := cronexpr.Parse(e.String()); marshalErr == nil || valueErr == nil || err == nil {
			t.Errorf("%q: MarshalText, Value and Parse gave %v, %v and %v", e, marshalErr, valueErr, err)
		}
	}
	local := cronexpr.MustParse("@daily").In(time.Local)
	if _, err := local.MarshalText(); time.Local.String() == "Local" && err == nil {
		t.Error("time.Local was stored")
	}
	checkRoundTrip(t, local, time.Now())
}
