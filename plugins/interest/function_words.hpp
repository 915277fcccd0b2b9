// The articles, prepositions, conjunctions, pronouns and auxiliaries of each language.
//
// Among titles these are rare enough for log(N / df) to let them head a profile, and in a small
// catalogue no count tells "com" from "chá". Words that double as subjects, such as "IT", "US",
// "WHO" and "May", are not here.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace interest {

struct FunctionWords {
  std::string_view code;
  std::string_view words;      // between spaces
  bool always = false;         // dropped even where the language is not found
  bool picks_stemmer = false;  // it has one, which is not the default for its script
};

// English is first. Of two languages that fit a text equally well, the earlier is taken.
inline constexpr auto kFunctionWords = std::to_array<FunctionWords>({
    {.code = "en",
     .words = "a about after all also an and any are as at be because been before between both "
              "but by could did do does for from had has have he her here him his how i if in "
              "into is me more most my no not of on or our over she should so some such than that "
              "the their them then there these they this those through to too under up very via "
              "was we were what when where which while why with would you your",
     .always = true},
    {.code = "zh",
     .words = "的 了 和 与 及 或 是 在 也 都 就 而 被 把 将 对 为 从 这 那 之 其 着 吗 呢 "
              "我 你 他 她 我们 他们 一个 以及 但是 因为",
     .always = true},
    {.code = "ja",
     .words = "の に は を が と で も へ や た て し な か だ から まで です ます する した "
              "いる ある こと この その",
     .always = true},
    {.code = "th",
     .words = "ที่ และ ใน ของ เป็น ได้ มี ให้ ว่า จะ ไม่ กับ การ ความ นี้ จาก ก็ แต่ หรือ",
     .always = true},
    {.code = "fa",
     .words = "و در به از که را با این آن است برای تا هم یا بر نیز اما هر یک خود ما او وی شد شده "
              "شود می‌شود کرد کرده کند می‌کند بود دارد باید "
              "نیست",
     .always = true},
    {.code = "ru",
     .words = "а без бы был была были было в вам вас во вот все всё вы где да для до его ее её "
              "если еще ещё же за и из или их к как какие какой когда ко кто ли между мы на над "
              "не нет но о об обо он она они от перед по под после почему при про с со так также "
              "то только у уже чем через что чтобы эти это этот я"},
    {.code = "el",
     .words = "αλλά αν από αυτά αυτή αυτό για γιατί δεν είναι ένα ένας η ή θα και κατά μας με "
              "μετά μια να ο οι όπως όταν που πριν προς πως πώς σας σε στα στη στην στις στο στον "
              "στους τα τη την της τι τις το τον του τους των χωρίς ως"},
    {.code = "uk",
     .words = "а або але без був була були було в ви від він вона вони все де для до є же з за зі "
              "і із її їх його й коли ми між на над не ні о перед під після по при про та так "
              "також те ти у хто це цей через чи чому що щоб я як який які"},
    {.code = "bg",
     .words = "а ако без в във да до е за защо и или как какво като кои който към между на над не "
              "но о от по под преди през при с са се си след със това този че ще"},
    {.code = "pl",
     .words = "a aby ale bez być był co czy dla dlaczego do gdy gdzie i ich jak jako jego jej "
              "jest już która które który lub między na nad nie o od oraz po pod przed przez przy "
              "są się ta tak te ten to tym u w we z za ze że"},
    {.code = "cs",
     .words = "a aby ale bez by byl co do i jak jako je jeho jsou k kde kdy ke která které který "
              "mezi na nad ne nebo o od po pod pro proč před přes při s se si tak to u už v ve z "
              "za ze že"},
    {.code = "sk",
     .words = "a aby ako ale alebo bez bol by cez čo do i je k kde ktorá ktoré ktorý ku medzi na "
              "nad nie o od po pod pre prečo pred pri s sa si so sú to u už v vo z za zo že"},
    {.code = "vi",
     .words = "bị bởi các cho của cũng đã đang để đến được hoặc khi không là mà một này nhưng "
              "những ở rằng sẽ tại thì trên trong từ và vào về vì với"},
    {.code = "he",
     .words = "אבל או אחרי איך אל אם את בין גם הוא היא הם זה זו יש כי כל לא ללא למה לפני מה מן עד "
              "על עם של"},
    {.code = "hi",
     .words = "इस एक और कर का कि की के कैसे को क्या तक तो था थी नहीं ने पर भी में यह या लिए वह "
              "साथ से ही है हैं हो"},
    {.code = "ur", .words = "اس اور ایک بھی پر تک تھا سے کا کو کہ کی کے لیے میں نہیں نے ہے ہیں یہ"},
    {.code = "es",
     .words = "a al ante antes aquí así cada como cómo con contra cual cuál cuando cuándo de del "
              "desde después donde dónde durante e el él ella ellos en entre es esa ese eso esta "
              "está están estas este esto estos fue ha hacia han hasta hay la las le les lo los "
              "más me mi mis muy ni no nos o otra otro para pero por porque que qué quien se "
              "según ser si sí sin sobre son su sus también te todo todos tras tu tus u un una "
              "unas uno unos y ya yo",
     .picks_stemmer = true},
    {.code = "pt",
     .words = "a à ao aos após as às até cada com como contra da das de depois desde do dos "
              "durante e é ela elas ele eles em entre essa esse esta está estão este eu foi há "
              "isso isto já lhe mais mas me meu minha muito na não nas nem no nos num numa o onde "
              "os ou para pela pelas pelo pelos por porque pra qual quando que quem são se sem "
              "ser seu seus sob sobre sua suas também tem todo todos um uma umas uns você",
     .picks_stemmer = true},
    {.code = "fr",
     .words = "a à afin après au aussi aux avant avec ce ces cet cette chez comme comment "
              "contre dans de depuis des dont du elle elles en entre est et être il ils je la le "
              "les leur leurs lui ma mais me mes mon ne ni nos notre nous on ont ou où par pas "
              "pendant plus pour pourquoi quand que quel quelle quelles quels qui quoi sa sans se "
              "ses si son sont sous sur tous tout toute toutes très tu un une vers vos votre vous "
              "y",
     .picks_stemmer = true},
    {.code = "it",
     .words = "a ad agli al alla alle allo anche che chi ci col come con contro cosa cui da "
              "dagli dai dal dalla dalle degli dei del dell della delle dello di dopo dove e è ed "
              "fra gli ha hanno i il in la le lo loro ma mi mia mio ne negli nei nel nella nelle "
              "nello non o ogni per perché più quale quando quella quello questa questo se senza "
              "si sono sotto su sua sue sugli sui sul sulla sulle sullo suo tra tua tuo tutte "
              "tutti tutto un una uno",
     .picks_stemmer = true},
    {.code = "ca",
     .words = "a al als amb aquest aquesta aquests com contra de del dels des després el els en "
              "entre es és ha han hi ho i ja la les més molt ni no o on pel pels per però perquè "
              "quan que què qui se sense seu seva si sobre són sota també tot tots un una unes "
              "uns va",
     .picks_stemmer = true},
    {.code = "ro",
     .words = "a acest această al ale au ca că care când ce cea cel cele cu cum dacă dar de "
              "despre din după e este fără fi fost iar în între la le lor lui mai nu o pe pentru "
              "peste până prin sa să sau se si și sub sunt un unde unei unui va",
     .picks_stemmer = true},
    {.code = "de",
     .words = "ab aber als am an auch auf aus bei beim bis da das dass dein deine dem den der des "
              "die diese diesem diesen dieser dieses doch du durch ein eine einem einen einer "
              "eines er es für gegen haben hat ich ihr ihre im in ins ist kann kein keine mehr "
              "mein meine mit nach nicht noch nur ob oder ohne schon sehr sein seine seit sich "
              "sie sind so über um und uns unsere unter vom von vor wann warum was welche wenn "
              "wer werden wie wir wird wo wurde zu zum zur zwischen",
     .picks_stemmer = true},
    {.code = "nl",
     .words = "aan al als bij dan dat de deze die dit door een en er geen hebben heeft het hij "
              "hoe hun ik in is je jouw kan maar meer met mijn na naar niet nog of om onder ons "
              "onze ook op over te tegen tot tussen uit uw van voor waar waarom wat we wel werd "
              "wij worden wordt ze zich zijn zo zonder",
     .picks_stemmer = true},
    {.code = "sv",
     .words = "att av är de dem den denna det detta din ditt du där efter eller en ett från för "
              "han har hon hos hur i inte jag kan med mellan mot när och om på sig sin ska som så "
              "till under upp ut utan vad var varför vi vid över",
     .picks_stemmer = true},
    {.code = "da",
     .words = "af at blev de den denne der det dette din dit du efter eller en er et for fra han "
              "har hos hun hvad hvor hvordan hvorfor i ikke jeg kan med mellem mod når og om op "
              "over på sig sin skal som så sådan til ud uden under ved vi",
     .picks_stemmer = true},
    {.code = "no",
     .words = "at av ble de den denne der det dette din ditt du eller en er et etter for fra han "
              "har hos hun hva hvor hvordan hvorfor i ikke jeg kan med mellom mot når og om opp "
              "over på seg sin skal slik som så til under ut uten ved vi å",
     .picks_stemmer = true},
    {.code = "fi",
     .words = "ei eli ennen että hän ilman ja jo joka jos jotka jälkeen kanssa kuin kuinka kun "
              "mikä miksi miten mitä mutta myös ne niin nyt näin ole oli olla on ovat se sekä sen "
              "tai tämä vai vain voi",
     .picks_stemmer = true},
    {.code = "hu",
     .words = "a az alatt ami amely csak de egy el ellen előtt és ez fel ha hogy hogyan is ki "
              "között le már meg még mi miért mint mit nélkül nem sem szerint után vagy van volt",
     .picks_stemmer = true},
    {.code = "tr",
     .words = "ama ancak bir bu çok da daha de değil en gibi göre hem her için ile ise kadar ki "
              "mı mi mu mü nasıl ne neden nedir o olan olarak önce sonra şu üzerine ve veya ya",
     .picks_stemmer = true},
    {.code = "id",
     .words = "adalah agar akan anda antara apa atau bagaimana bagi bahwa bisa dalam dan dari "
              "dengan di ini itu juga karena ke kepada lebih oleh pada para saat sebagai setelah "
              "sudah tanpa telah tentang tidak untuk yang",
     .picks_stemmer = true},
    {.code = "lt",
     .words = "ant apie ar arba be bei bet buvo dėl į iki ir iš kad kaip kas kodėl kur ne nuo o "
              "per po prie prieš su tai tarp už yra",
     .picks_stemmer = true},
    {.code = "sr",
     .words = "a ali bez bi će da do gde gdje i ili iz između iznad ispod ja je još ka kad kada "
              "kako kao kod koja koje koji kroz li na nakon ne nije o od oko ova ovaj ovo po pod "
              "posle pre pri protiv s sa samo se su sve šta što to u uz za zašto zbog а али без "
              "би ће да до где и или из између је још ка када како као код која које који кроз ли "
              "на након не није о од око ова овај ово по под после пре при против с са само се су "
              "све шта што то у уз за зашто због",
     .picks_stemmer = true},
    {.code = "ar",
     .words = "أن أو أي إذا إلى التي الذي الذين بعد بين ثم حتى حول خلال ذلك ضد على عن عند في قبل "
              "قد كان كانت كل كما كيف لا لم لماذا لن ما ماذا مع من منذ هذا هذه هل هو هي و",
     .picks_stemmer = true},
    {.code = "yi",
     .words = "אַ א אַז אז אַן אן אויף אויס און איז איך אין אָדער אדער אָן בײַ ביי דאָס דאס די "
              "דעם דער זי זיי זיך זײַנען זענען האָט האט װי ווי וואָס וואס וועגן מיט ניט נישט ער "
              "עס פֿאַר פאר פֿון פון צו",
     .picks_stemmer = true},
});

// Function words elsewhere that English text has too, beside those of its own list. They are no
// sign of another language.
inline constexpr std::string_view kEnglishToo =
    "ad ale am ant bet come con den die din door dove ed fi hat hay met non os per plus pod pour "
    "pre pro sin sob son sub ten till van";

template <class Sink>
void for_each_listed_word(std::string_view words, const Sink& sink) {
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    sink(std::string(word));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  }
}

}  // namespace interest
