#include "report/site_report.hpp"

#include <fmt/format.h>

#include "document/spelling.hpp"
#include "report/escape.hpp"
#include "report/job_words.hpp"
#include "scan/alert.hpp"
#include "sites/site_words.hpp"

namespace profsim {

std::string site_text(const Site& site, const Palette& palette) {
  const std::string place = fmt::format("{}:{}", site.position.file(), site.position.line);
  return palette.paint(Ink::cyan, printable(place)) + "\n" + wrapped("  ", describe_site(site), 2);
}

std::string sites_lead(const std::vector<Site>& sites, const Findings& of_job, const Palette& palette) {
  std::string text;
  for (const Site& site : sites) {
    text += site_text(site, palette);
    Findings own = site.findings;
    std::erase_if(own,
                  [&of_job](const Finding& finding) { return find_code(of_job, finding.code) != nullptr; });
    for (const Alert& alert : alerts_of(own, site.position.file())) {
      const std::string label = fmt::format("{}[{}]", name(alert.level), alert.code);
      text +=
          wrapped("  " + palette.paint(alert.level == Level::error ? Ink::red : Ink::yellow, label) + ": ",
                  alert.message, 4) +
          wrapped("    help: ", alert.help, 6);
    }
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace profsim
