package test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const cleanPasses = "plate,holder,valid_from,valid_until\nAB123,\"Li, Wei\",2020-01-02,2090-03-04\n京A12345,王芳,2020-11-15,2090-12-31\n"

func TestFilesOfPassesAsPeopleSaveThemImportAlike(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.wantImported("/passes/import", cleanPasses, rig.Merged{Added: 2})
	must(t, same("the export", o.exported("passes"), "\ufeffplate,holder,valid_from,valid_until,other_plates,spaces,swap_within,hours\r\n"+
		"AB123,\"Li, Wei\",2020-01-02,2090-03-04,,1,15m,\r\n京A12345,王芳,2020-11-15,2090-12-31,,1,15m,\r\n"))

	gbk, err := simplifiedchinese.GBK.NewEncoder().String("车牌号,车主,开始日期,到期日期\r\nAB123,\"Li, Wei\",2020/1/2,2090年3月4日\r\n京Ａ·12345,王芳,2020/11/15,2090/12/31\r\n")
	must(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(strings.Replace(cleanPasses, ", ", "| ", 1), ",", "\t"))
	must(t, err)
	const slashes = "plate,valid_from,valid_until\nAB123,02/01/2020,04/03/2090\n京A12345,15/11/2020,31/12/2090\n"
	for _, saved := range []struct{ query, file string }{
		{"", "\ufeffSeason tickets;;;;\r\n;;;;\r\nLicence Plate;Name;Start date;Expires;Phone\r\nab-123 ;Li, Wei;02.01.2020;04.03.2090;1\r\n京A 12345;王芳;15.11.2020;31.12.2090;2\r\n;;;;\r\n"},
		{"", "plate, valid_from, valid_until\nAB123, 2 Jan 2020, 2090-03-04 00:00:00\n\n京a12345, 2020-11-15, 2090-12-31 23:59:59"},
		{"", strings.Replace(wide, "|\x00", ",\x00", 1)},
		{"?charset=gbk", gbk},
		{"?dates=dmy", slashes},
	} {
		o.wantImported("/passes/import"+saved.query, saved.file, rig.Merged{Unchanged: 2})
	}
	o.ask("POST /passes/import", slashes).wantProblem(http.StatusUnprocessableEntity, "line 2, valid_from", "is ambiguous", "dates=dmy")
	o.ask("POST /passes/import", gbk).wantProblem(http.StatusUnprocessableEntity, "charset=gbk")

	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	part, err := parts.CreateFormFile("file", "passes.csv")
	must(t, err)
	_, err = io.WriteString(part, cleanPasses)
	must(t, err)
	must(t, parts.Close())
	for contentType, body := range map[string]string{
		parts.FormDataContentType(): form.String(), "text/csv": cleanPasses, "application/x-www-form-urlencoded": cleanPasses, "application/vnd.ms-excel": cleanPasses,
	} {
		request := newRequest(t, o.Client, http.MethodPost, "/api/v1/lots/central/passes/import", body)
		request.Header.Set("Content-Type", contentType)
		must(t, same(contentType, decode[rig.Merged](t, send(t, request).want(http.StatusOK).body), rig.Merged{Unchanged: 2}))
	}
}

func TestADryRunOrARefusedImportChangesNothing(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	for _, query := range []string{"?dry_run=true", "?dry_run"} {
		o.wantImported("/passes/import"+query, cleanPasses, rig.Merged{Added: 2})
	}
	o.ask("POST /passes/import?dryrun=true", cleanPasses).wantProblem(http.StatusUnprocessableEntity, "dryrun")

	refusal := o.ask("POST /passes/import", cleanPasses+",Nobody,2020-01-01,never\nCD456,Cy,2020-01-01,never\nEF789,Ed,2020-02-30,soon\nAB123,Other,2020-01-01,never\n")
	refusal.wantProblem(http.StatusUnprocessableEntity, "nothing was imported")
	var places []string
	for _, fault := range decode[struct{ Errors []struct{ Location string } }](t, refusal.body).Errors {
		places = append(places, fault.Location)
	}
	must(t, same("the places named", places, []string{"line 4, plate", "line 6, valid_from", "line 6, valid_until", "line 7, plate"}))

	o.ask("POST /passes/import", "").wantProblem(http.StatusBadRequest, "body is required")
	o.ask("POST /blocklist/import", "plate\n"+strings.Repeat("A1\n", 100_001)).wantProblem(http.StatusRequestEntityTooLarge, "100000 rows")
	o.ask("POST /blocklist/import", strings.Repeat("\n", 32<<20+1)).wantProblem(http.StatusRequestEntityTooLarge, "limit=33554432 bytes")
	o.wantListed("/passes")
	o.wantListed("/blocklist")
}

func TestExportsHoldNoFormulaAndImportBackUnchanged(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.change("POST /passes", `{"plates":["007","AB123"],"holder":"=SUM(A1)","valid_from":"2020-01-01T08:30:00+08:00","spaces":2,"swap_within":"90s","hours":["sat,sun 22:00-06:00"]}`)
	o.ask("PUT /blocklist/12E45", `{"reason":"\t@cmd;+1","until":"2090-01-31"}`).want(http.StatusOK)
	entered := officeTime(-90 * time.Minute)
	o.wantImported("/inside/import", "plate,entered_at\n0815,"+entered, rig.Merged{Added: 1})
	rows := map[string]string{
		"passes":    "'007,'=SUM(A1),2020-01-01T08:30:00+08:00,,AB123,2,1m30s,sat-sun 22:00-06:00\r\n",
		"blocklist": "'12E45,'@cmd;'+1,2090-01-31\r\n",
		"inside":    "'0815," + entered + ",",
	}
	files := map[string]string{}
	for list, row := range rows {
		export := o.ask("GET /"+list+"/export", "").want(http.StatusOK)
		must(t, contains("the export of "+list, export.body, "\r\n"+row))
		must(t, same("its headers", []string{export.header.Get("Content-Type"), export.header.Get("Content-Disposition")},
			[]string{"text/csv; charset=utf-8", `attachment; filename="central-` + list + `.csv"`}))
		o.wantImported("/"+list+"/import", export.body, rig.Merged{Unchanged: 1})
		files[list] = export.body
	}

	o.putLot(rig.Lot{ID: "copy"})
	for list, file := range files {
		o.wantImported("/"+list+"/import", file, rig.Merged{Added: 1})
		must(t, same("the copy's "+list, o.exported(list), file))
	}
	must(t, same("the holder", o.change("GET /passes/007", "").Holder, "=SUM(A1)"))
}
