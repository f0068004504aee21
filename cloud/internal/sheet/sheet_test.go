package sheet_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
)

var columns = []sheet.Column{
	{Name: "plate", Aliases: []string{"车牌号"}, Need: sheet.Required},
	{Name: "holder", Aliases: []string{"name", "owner"}},
	{Name: "valid_until", Need: sheet.Explicit},
}

func read(file string, options sheet.Options) (rows string, err error) {
	table, err := sheet.Read([]byte(file), columns, options)
	if err != nil {
		return "", err
	}
	for _, row := range table.Rows {
		rows += fmt.Sprintf("[%s|%s|%s]", row.Text("plate"), row.Text("holder"), row.Text("valid_until"))
	}
	return rows, table.Err()
}

func encoded(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()
	file, err := as.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

const clean = "plate,holder,valid_until\n京A1,\"Müller, A\",x\nB2,,y\n"

func TestFilesAsTheyAreSavedReadAlike(t *testing.T) {
	const want = "[京A1|Müller, A|x][B2||y]"
	for name, file := range map[string]string{
		"clean":           clean,
		"Excel's UTF-8":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":         strings.TrimSuffix(strings.ReplaceAll(clean, "\n", "\r"), "\r"),
		"Unicode text":    encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "plate\tholder\tvalid_until\r\n京A1\tMüller, A\tx\r\nB2\t\ty\r\n"),
		"semicolons":      "plate;holder;valid_until;;\n京A1;Müller, A;x;;\n;;;;\nB2;;y;;\n;;;;\n",
		"declared":        "sep=|\nplate|holder|valid_until\n京A1|Müller, A|x\nB2||y\n",
		"titles, a total": "Plate\n\"Passes of 2026\nExported:,2026-01-31\n\n" + clean + "Total,,2\n",
		"kept as text":    strings.Replace(clean, "B2", `="B2"`, 1),
		"a count":         "holder,plate,valid_until\n\"Müller, A\",京A1,x\n,B2,y\nTotal,2,\n",
		"wrapped header":  strings.Replace(clean, "valid_until", "\"Valid\r\nuntil\"", 1),
		"other names":     "Valid Until （date）,Notes, OWNER ,车牌号\nx,1,\"Müller, A\",京A1\ny,2,,B2\n",
		"name and alias":  "plate,name,holder,valid_until\n京A1,n,\"Müller, A\",x\nB2,n,,y\n",
		"padded":          "plate, holder, valid_until\n 京A1 , \"Mu\u0308ller,\u00a0 A\", x\x00\n  \n\"=\"\"B2\"\"\", , y \n",
		"joined":          "plate,holder,valid_until\n京A1,\"Müller,\nA\",x\n\ufeffplate,holder,valid_until\nB2,,y\n",
	} {
		if got, err := read(file, sheet.Options{}); got != want || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
	if got, err := read(encoded(t, simplifiedchinese.GBK, clean), sheet.Options{Charset: "GBK"}); got != want || err != nil {
		t.Errorf("GBK: got %s, %v", got, err)
	}
}

func TestRowsThatOnlyLookLikeTotalsAreKept(t *testing.T) {
	for file, want := range map[string]string{
		"plate,holder\nTOTAL\n": "[TOTAL||]",
		"holder;plate;valid_until\nTotal;AB123;31.12.2026\nSum;4567;\n": "[AB123|Total|31.12.2026][4567|Sum|]",
	} {
		if got, err := read(file, sheet.Options{}); got != want || err != nil {
			t.Errorf("%q: got %s, %v", file, got, err)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for file, want := range map[string]string{
		"\n \n":                                     "the file: it is empty",
		"PK\x03\x04\x14\xa8":                        "line 1: it is a workbook",
		"Passes\nA0,,x\n" + clean:                   "line 2: it looks like a row, but the header is below it, on line 3",
		clean + "C3,Jo \"JJ\" Li,z\n":               "line 4: a quote is out of place",
		"A1,Jo,x\n":                                 "the file: it has no header",
		"x\nholder,valid_until\n":                   "line 2: the header has no column named plate",
		"plate,name,owner\n":                        "line 1: two columns both mean holder",
		encoded(t, simplifiedchinese.GBK, clean):    "line 2: it is a workbook, or text in another encoding",
		clean + "\n\nC3,Li, Jo,z\n":                 "line 6: it has more cells",
		clean + "C3,\"Li\nJo\",z\nD4,Li":            "line 6, valid_until: the row ends before",
		clean + "C3,\"Li,z\nD4,Jo,z\n":              "line 4: a quote is out of place",
		clean + "C3,\"Li,z\nD4,\"Jo\",z\n":          "line 4: a quote is out of place",
		clean + strings.Repeat(",", 1<<20):          "line 4: the row is over 64 KiB",
		clean + strings.Repeat("C3\n", 1500):        "and 1497 more",
		"plate\n" + strings.Repeat("A1\n", 100_001): "the limit is 100000 rows",
		strings.Repeat("plate\n", sheet.MaxBytes/5): "the limit is 32 MiB",
	} {
		_, err := read(file, sheet.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, sheet.ErrTooLarge) != strings.Contains(want, "limit") {
			t.Errorf("%.60q: got %v, want %s", file, err, want)
		}
	}
}

func TestWrittenTextIsNeverAFormulaAndReadsBack(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@A": "'@A", "＝1": "'＝1", "'=1": "''=1", `="1"`: `"'=""1"""`,
		"a;=1": "a;'=1", "a; -1;'@": "a;' -1;''@", "a; b": "a; b",
		"007": "'007", "12E45": "'12E45", "123456789012": "'123456789012", "'t Hart": "'t Hart", "京A1": "京A1", "123": "123",
	} {
		var file bytes.Buffer
		w := sheet.NewWriter(&file, "plate")
		w.Row(sheet.Text(text))
		if err := w.Flush(); err != nil || file.String() != "\ufeffplate\r\n"+want+"\r\n" {
			t.Errorf("%s was written as %q, %v", text, &file, err)
		}
		if got, err := read(file.String(), sheet.Options{}); got != "["+text+"||]" || err != nil {
			t.Errorf("%s came back as %s, %v", text, got, err)
		}
	}
}

func TestWrittenNumbersStayNumbers(t *testing.T) {
	var file bytes.Buffer
	w := sheet.NewWriter(&file)
	twice := time.Date(2026, 10, 25, 1, 30, 0, 0, time.UTC).In(zone(t, "Europe/Berlin"))
	w.Row(sheet.Int(-3), sheet.Amount(-550, "EUR"), sheet.Text(" =1"), sheet.Date(twice), sheet.Time(twice), sheet.Time(twice.Add(time.Hour)), sheet.Time(time.Time{}))
	if want := "-3,-5.50,' =1,2026-10-25,2026-10-25 02:30:00+01:00,2026-10-25 03:30:00,\r\n"; w.Flush() != nil || !strings.HasSuffix(file.String(), want) {
		t.Errorf("got %q", &file)
	}
}
