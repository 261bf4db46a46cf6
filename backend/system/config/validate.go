package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-playground/validator/v10"
)

// Validate checks a settings struct against its `validate` tags, and words each fault for a person.
func Validate(value any) error {
	check := validator.New(validator.WithRequiredStructEnabled())
	check.RegisterTagNameFunc(func(field reflect.StructField) string {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return name
	})
	err := check.Struct(value)
	faults, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	words := make([]string, len(faults))
	for i, fault := range faults {
		_, path, _ := strings.Cut(fault.Namespace(), ".")
		words[i] = path + " " + demand(fault)
	}
	return errors.New(strings.Join(words, "; "))
}

func demand(fault validator.FieldError) string {
	switch fault.Tag() {
	case "required", "required_if", "required_unless", "required_without":
		return "is required"
	case "oneof":
		return fmt.Sprintf("must be one of %s, not %q", strings.ReplaceAll(fault.Param(), " ", ", "), fmt.Sprint(fault.Value()))
	case "min", "gte":
		return "must be at least " + fault.Param()
	case "max", "lte":
		return "must be at most " + fault.Param()
	case "ltfield":
		return "must be less than " + strings.ToLower(fault.Param()[:1]) + fault.Param()[1:]
	case "url", "http_url":
		return "must be an address that starts with http:// or https://"
	case "unique":
		return "holds the same name twice"
	default:
		return fmt.Sprintf("is not valid (%s)", fault.Tag())
	}
}
