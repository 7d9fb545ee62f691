"""Words that identify nobody, so that masking a name does not blank them out of a book."""

# Generic words in the names of files, teams and tools.
_FILLER = """
a agent agents ai an and answer api app assistant at attempt base baseline beta book books bot by
chat cli co com config copy corp default dev doc docs document draft entry file files final first
for gmbh group gz in inc instruct json jsonl lab labs latest llc llm log logs ltd markdown md
metadata model my n na new no none notes of on org our out output preview prompt prompts r readme
report result results run runs sample second session submission submissions system tar team test
tgz the third to trace trajectories trajectory transcript trial txt unknown v version with yaml yml
zip
"""

_ORDINARY = """
about account accounts active adaptive admin advanced after air all alpha analysis analyst
analytics any applied architecture archive area artifact audit auto automated back backend bad
balanced bank bash basic batch before best better big billing black blue board box brain brand
bridge brief bright build builder business cache call campaign capital card cart case catalog
category center central centre chain change channel chart check city class classic clean clear
client close cloud cluster code codebase coder coding cold collective college column command
commerce commit common community company complete compute computer computing console content
context continue control conversation core cost count crew current cursor custom customer customers
daily dark dashboard dashboards data database day debug deep delta demo department design desk
developer development digital direct discovery domain double early east easy edge editor effort
empty emulator end engine engineer engineering engineers enterprise error eval evaluation event
events example experiment experimental expert explorer export extended extra fact factory facts
fast feature fee field finance financial find finder finding fine five fix flash flow force
forecast foundation four frame framework fraud free fresh front full future gate gateway general
global goal gold good grand graph great green grid ground growth guide handbook hard harness head
health heavy help helper high history home hot house hub human index info information insight
insights institute instruction intelligence interface internal inventory item job jobs judge key
kit knowledge lake language large last late layer lead learning ledger left legacy level library
light line link list lite little live local logic long loop low machine main maintainer maintainers
manager manual many map market marketing master max medium member members memory message method
metric metrics micro middle mind mini mixed mode moderate modern monthly more multi name nano
national native natural net network next night nightly node normal north not note number off office
official old onboarding one online only open operations operator ops order orders other over
overview own owner pack page part partners path payment payments people pilot pipeline plain plan
planner platform plus point policy power price pricing prime private pro process product production
products program project public pure quality queries query queue quick random rapid raw read reader
real reasoning record red reference refund refunds release remote repo reporting reports research
retail retrieval revenue review right risk river road rollout root rule runner safe sales scale
schema school science score scratch script search secret security self server service services set
shared shell shop short side signal silver simple single site skill slow small smart software solo
solutions source south space special speed sql squad stable stack stage standard star start state
static stderr stdout step stock store strategy stream strong studio summary super supply support
systems table tables task tech technologies technology terminal testing text thinking thorough
three time timeline tiny todo token tool tools top total training tree tribal true trust turbo two
ultra unit united university usage user users value vector view vision warehouse watch way web
weekly west white wide wiki wild work worker workflow works workspace world writer year yellow
young your zero
"""

FILLER_WORDS = frozenset(_FILLER.split())
EVERYDAY_WORDS = FILLER_WORDS | frozenset(_ORDINARY.split())
