import { Component, computed, input, signal } from '@angular/core';
import { FormArray, type AbstractControl } from '@angular/forms';
import { format } from '../../../core/format';
import { control, required, validJson } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { optionsOf, Select, type Option } from '../../../kit/forms/select';
import { Segments } from '../../../kit/segments';
import { argumentsOf, typedOf, type Typed } from './arguments';
import { objectOf, type JsonObject } from './json';
import type { Parameter } from './parameters';
import { texts } from './playground.texts';

/** A call's arguments, in a form or as JSON. What one holds is carried over to the other. */
@Component({
  selector: 'tw-arguments-editor',
  imports: [Field, Segments, Select],
  template: `
    <div class="row spread">
      <h3>{{ t.args }}</h3>
      <tw-segments [label]="t.args" [options]="optionsOf(t.entry)" [value]="way()" (valueChange)="switchTo($event)" />
    </div>
    @if (way() === 'json') {
      <tw-field mono type="area" [rows]="8" [label]="t.entry.json" [control]="json" />
    } @else {
      @for (field of fields(); track $index) {
        @let parameter = field.parameter;
        @if (parameter.input === 'choice') {
          <tw-select
            [label]="labelOf(parameter)"
            [hint]="parameter.description"
            [options]="choicesOf(parameter)"
            [control]="field.control"
          />
        } @else {
          <tw-field
            [type]="parameter.input === 'number' ? 'number' : 'area'"
            [rows]="parameter.input === 'text' ? 1 : 2"
            [mono]="parameter.input === 'json'"
            [label]="labelOf(parameter)"
            [hint]="hintOf(parameter)"
            [placeholder]="parameter.fallback === undefined ? '' : format.json(parameter.fallback)"
            [control]="field.control"
          />
        }
      } @empty {
        <p class="muted">{{ t.noArguments }}</p>
      }
    }
  `,
  host: { class: 'stack' },
})
export class ArgumentsEditor {
  readonly parameters = input.required<Parameter[]>();
  private readonly given = signal<JsonObject>({});
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly optionsOf = optionsOf;
  protected readonly way = signal<'form' | 'json'>('form');
  protected readonly json = control('', validJson);

  protected readonly fields = computed(() =>
    this.parameters().map((parameter) => {
      const validators = [
        ...(parameter.isRequired ? [required] : []),
        ...(parameter.input === 'json' ? [validJson] : []),
      ];
      return { parameter, control: control<Typed>(typedOf(parameter, this.given()), ...validators) };
    }),
  );
  private readonly inputs = computed(() => new FormArray(this.fields().map((field) => field.control)));

  /** What must be valid before a call. */
  form(): AbstractControl {
    return this.way() === 'json' ? this.json : this.inputs();
  }

  /** JSON is passed on as it was typed, so that a large integer keeps its digits. */
  text(): string {
    if (this.way() === 'json') return this.json.value || '{}';
    const edited = this.fields().filter((field) => field.control.dirty && !field.control.hasError('json'));
    return format.json(
      argumentsOf(
        this.given(),
        edited.map((field) => [field.parameter, field.control.value]),
      ),
    );
  }

  protected switchTo(way: 'form' | 'json'): void {
    if (way === 'json') {
      if (this.json.valid || this.inputs().dirty) this.json.setValue(this.text());
    } else if (this.json.valid) this.given.set(objectOf(JSON.parse(this.text())));
    this.way.set(way);
  }

  protected labelOf({ path, isRequired }: Parameter): string {
    return isRequired ? path.join('.') : texts.isOptional(path.join('.'));
  }

  protected hintOf({ description, input: kind }: Parameter): string {
    return [description, kind === 'lines' && texts.oneOnEachLine, kind === 'json' && texts.asJson]
      .filter(Boolean)
      .join(' ');
  }

  protected choicesOf({ choices, isRequired }: Parameter): Option<Typed>[] {
    const options = choices.map((value) => ({
      value,
      label: value.startsWith('"') ? (JSON.parse(value) as string) : value,
    }));
    return isRequired ? options : [{ value: '', label: texts.notSet }, ...options];
  }
}
