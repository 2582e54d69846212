import { Button } from "../controls/button";
import { stopOnEscape } from "../link/stops";
import { reported, runs } from "./state";

/** It is loaded anew when one of its runs ends or is named. */
export function Report() {
  const shown = reported.value.flatMap(
    (number) => runs.value?.find(({ id }) => id === number) ?? [],
  );
  if (!shown.length) return null;
  return (
    <section id="report">
      <iframe
        key={JSON.stringify(shown.map(({ id, name, outcome }) => [id, name, outcome]))}
        title="Report"
        src={`/runs/${shown.map(({ id }) => id)}`}
        onLoad={({ currentTarget: { contentWindow } }) =>
          contentWindow && stopOnEscape(contentWindow)
        }
      />
      <Button
        id="close-report"
        class="primary"
        onPress={() => {
          reported.value = [];
        }}
      >
        Close
      </Button>
    </section>
  );
}
