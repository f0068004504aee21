package sheet_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/money"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func TestTimes(t *testing.T) {
	for _, test := range []struct {
		order sheet.DateOrder
		want  string
		texts []string
	}{
		{"", "2026-01-31T00:00:00+01:00", []string{
			"2026-01-31", "2026/1/31", "20260131", "2026年1月31日", "２０２６－０１－３１", "31/01/2026", "1/31/2026", "31.1.2026",
			"31 Jan 2026", "31-Jan-26", "January 31st, 2026", "2026-01-30 24:00", "1/31/2026 12:00 AM",
		}},
		{"", "2026-07-15T20:30:00+02:00", []string{
			"2026-07-15 20:30", "2026-07-15T18:30:00Z", "2026-07-15 18:30:00.000 UTC", "2026-07-16T00:00:00+0530",
			"2026-07-15 14:30-04", "7/15/2026 8:30:00 PM", "2026/7/15 下午8:30", "15 Jul 2026, 20:30",
		}},
		{"", "2026-02-01T", []string{"01.02.2026"}},
		{"", "2026-03-03T", []string{"3/3/2026"}},
		{sheet.DayFirst, "2026-02-01T", []string{"01/02/2026", "1-2-26", "2026-02-01"}},
		{sheet.MonthFirst, "2026-01-02T", []string{"01/02/2026", "01.02.2026", "1/2/26"}},
		{"", `"01/02/2026" is ambiguous: add dates=dmy if it is 1 February or dates=mdy if it is 2 January`, []string{"01/02/2026"}},
		{"", "so short a year", []string{"26/01/31"}},
		{sheet.MonthFirst, "not a date in the calendar", []string{"31/01/2026", "2026-02-29", "1 Foo 2026"}},
		{"", "serial number", []string{"46024", "46024.5"}},
		{"", "is not a date", []string{"soon", "2026-01", "2026-01-31 08:30 CST", "########"}},
		{"", "no such time", []string{"2026-01-31 24:01", "2026-01-31 8:60", "2026-01-31 13:00 pm"}},
		{"", "never came in Europe/Berlin", []string{"2026-03-29 02:30"}},
		{"", "add +02:00 for the first or +01:00 for the second", []string{"2026-10-25 02:30"}},
	} {
		for _, text := range test.texts {
			moment, err := sheet.ParseTime(text, sheet.Options{Dates: test.order, Zone: zone(t, "Europe/Berlin")})
			if got := fmt.Sprint(moment.Format(time.RFC3339), err); !strings.Contains(got, test.want) {
				t.Errorf("%s: got %s, want %s", text, got, test.want)
			}
		}
	}
}

func TestDaysOnWhichClocksChange(t *testing.T) {
	for _, test := range []struct {
		zone, day string
		hours     float64
	}{
		{"Europe/Berlin", "2026-03-29", 23}, {"Europe/Berlin", "2026-10-25", 25},
		// Santiago skips a midnight, and Havana has one twice.
		{"America/Santiago", "2025-09-06", 24}, {"America/Santiago", "2025-09-07", 23}, {"America/Havana", "2025-11-02", 25},
	} {
		day, err := sheet.ParseTime(test.day, sheet.Options{Zone: zone(t, test.zone)})
		if err != nil || day.Format(time.DateOnly) != test.day || day.End().Sub(day.Time).Hours() != test.hours {
			t.Errorf("%v: from %v to %v, %v", test, day.Time, day.End(), err)
		}
	}
}

func TestABareMidnightEndsWithItsDay(t *testing.T) {
	for text, want := range map[string]string{
		"2026-01-31 00:00:00": "2026-02-01 00:00:00", "1/31/2026 12:00 AM": "2026-02-01 00:00:00", "2026-01-31 23:59:59": "2026-02-01 00:00:00",
		"2026-01-31 24:00": "2026-02-01 00:00:01", "2026-01-31T00:00:00Z": "2026-01-31 00:00:01",
	} {
		if moment, err := sheet.ParseTime(text, sheet.Options{}); err != nil || moment.End().Format(time.DateTime) != want {
			t.Errorf("%s ends at %v, %v; want %s", text, moment.End(), err, want)
		}
	}
}

// cell returns what read makes of a text, or its fault.
func cell[T any](t *testing.T, text string, mark sheet.DecimalMark, read func(sheet.Row) (T, bool)) string {
	t.Helper()
	table, err := sheet.Read([]byte("plate\tholder\nA1\t"+text), columns, sheet.Options{Decimal: mark})
	if err != nil {
		t.Fatal(err)
	}
	if value, ok := read(table.Rows[0]); ok {
		return fmt.Sprintf("<%v>", value)
	}
	return fmt.Sprint(table.Err())
}

func TestAmounts(t *testing.T) {
	for _, test := range []struct {
		currency money.Currency
		mark     sheet.DecimalMark
		want     string
		texts    []string
	}{
		{"CNY", "", "<123450>", []string{"1234.5", "1,234.50", "1.234,5", "1\u00a0234,50", "1'234.50", "¥1234.50", "￥１２３４.５", "1234.50 cny", "1234.5元", "1.2345E+03", "1234.500"}},
		{"USD", "", "<-500>", []string{"-5", "−5.00", "(5.00)", "5.00-", "$-5.00", "-US$5", "($5)"}},
		{"INR", "", "<1234567800>", []string{"1,23,45,678", "12.345.678"}},
		{"JPY", "", "<1200>", []string{"1,200", "1200.00", "1200円"}},
		{"KWD", "", "<1250>", []string{"1.250", "1,25"}},
		{"EUR", "", "<50>", []string{".5", "0,500"}},
		{"EUR", sheet.DecimalComma, "<123000>", []string{"1.230"}},
		{"EUR", sheet.DecimalPoint, "<123>", []string{"1.230"}},
		{"EUR", "", "is ambiguous", []string{"1.230", "1,230"}},
		{"EUR", "", "more than 2 decimals", []string{"0.001"}},
		{"EUR", "", "not an amount in EUR", []string{"$5", "5 USD", "about 5"}},
		{"EUR", "", "not a number", []string{"NaN", "#N/A", "1.2.3", "12 34", "--5", "(5", "1,2.3,4"}},
		{"EUR", sheet.DecimalComma, "not a number", []string{"5.00"}},
		{"EUR", "", "too large", []string{"1e30"}},
	} {
		for _, text := range test.texts {
			got := cell(t, text, test.mark, func(row sheet.Row) (money.Amount, bool) { return row.Amount("holder", test.currency) })
			if !strings.Contains(got, test.want) {
				t.Errorf("%s: got %s, want %s", text, got, test.want)
			}
		}
	}
}

func TestWholeNumbers(t *testing.T) {
	const bad = "is not a whole number from 1 to 9"
	for text, want := range map[string]string{"2": "<2>", "2.0": "<2>", "２": "<2>", "2E+00": "<2>", "": "<nil>", "2.5": bad, "0": bad, "10": bad, "ca 2": bad} {
		if got := cell(t, text, "", func(row sheet.Row) (int, bool) { return row.Whole("holder", 1, 9) }); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
