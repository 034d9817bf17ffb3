package pgdriver

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// The types that are not returned as text, by their ids in pg_type.
const (
	boolType = 16
	int8Type = 20
	int2Type = 21
	int4Type = 23
)

// encode returns arguments in PostgreSQL's text format, in which nil is NULL.
func encode(args []driver.NamedValue) [][]byte {
	encoded := make([][]byte, len(args))
	for i, arg := range args {
		switch v := arg.Value.(type) {
		case nil:
		case string:
			encoded[i] = []byte(v)
		case int64:
			encoded[i] = strconv.AppendInt(nil, v, 10)
		default:
			encoded[i] = fmt.Append(nil, v)
		}
	}
	return encoded
}

// CheckNamedValue refuses what [encode] would get wrong.
func (*conn) CheckNamedValue(arg *driver.NamedValue) (err error) {
	if arg.Value, err = driver.DefaultParameterConverter.ConvertValue(arg.Value); err != nil {
		return err
	}
	switch arg.Value.(type) {
	case nil, string, int64, bool:
		return nil
	}
	return fmt.Errorf("an argument cannot be a %T", arg.Value)
}

// rows is a whole result. The store reads long ones in pages.
type rows struct{ *pgconn.Result }

func readRows(reader *pgconn.ResultReader) (driver.Rows, error) {
	result := reader.Read()
	return rows{result}, retryable(result.Err)
}

func (r rows) Columns() []string {
	names := make([]string, len(r.FieldDescriptions))
	for i, field := range r.FieldDescriptions {
		names[i] = field.Name
	}
	return names
}

func (r rows) Next(values []driver.Value) (err error) {
	if len(r.Rows) == 0 {
		return io.EOF
	}
	for i, text := range r.Rows[0] {
		if values[i], err = decode(r.FieldDescriptions[i].DataTypeOID, text); err != nil {
			return err
		}
	}
	r.Rows = r.Rows[1:]
	return nil
}

func (rows) Close() error { return nil }

func decode(columnType uint32, text []byte) (value driver.Value, err error) {
	switch {
	case text == nil:
	case columnType == boolType:
		value = string(text) == "t"
	case columnType == int8Type, columnType == int4Type, columnType == int2Type:
		value, err = strconv.ParseInt(string(text), 10, 64)
	default:
		value = string(text)
	}
	return value, err
}

// Copy adds rows of int64 and string values, for BIGINT and TEXT columns, to a
// table. It takes a connection from [Open].
func Copy(ctx context.Context, to *sql.Conn, table string, all [][]any) error {
	const header, trailer = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00", "\xff\xff"
	data := []byte(header)
	for _, row := range all {
		data = binary.BigEndian.AppendUint16(data, uint16(len(row))) //nolint:gosec // A table has 1,600 columns at most.
		for _, value := range row {
			switch v := value.(type) {
			case int64:
				data = binary.BigEndian.AppendUint32(data, 8)
				data = binary.BigEndian.AppendUint64(data, uint64(v)) //nolint:gosec // The same bits.
			case string:
				data = binary.BigEndian.AppendUint32(data, uint32(len(v))) //nolint:gosec // A field has 1 GB at most.
				data = append(data, v...)
			default:
				return fmt.Errorf("cannot copy a %T", value)
			}
		}
	}
	return to.Raw(func(own any) error {
		_, err := own.(*conn).pg.CopyFrom(ctx, bytes.NewReader(append(data, trailer...)), "COPY "+table+" FROM STDIN (FORMAT binary)")
		return err
	})
}
